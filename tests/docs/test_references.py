"""The manual names what exists, and leaves nothing out."""

import re

import pytest
from typer.main import get_command

from swarmweb.cli import app
from tests.docs.manual import PAGES, README, ROOT, tokens


def links(page):
    inline = (child for token in tokens(page) for child in token.children or ())
    targets = (child.attrs.get("href") or child.attrs.get("src") for child in inline)
    return [target for target in targets if target and "://" not in target]


def anchors(page):
    parts = tokens(page)
    headings = (parts[at + 1].content for at, part in enumerate(parts) if part.type == "heading_open")
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [README, *PAGES], ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for link in links(page):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


def test_the_readme_lists_every_page():
    assert {f"docs/{page.name}" for page in PAGES} <= set(links(README))


def test_every_command_and_option_is_listed():
    rows = (ROOT / "docs/cli.md").read_text().splitlines()
    for name, command in get_command(app).commands.items():
        row = "".join(row for row in rows if re.match(rf"\| [^|]*`(swarmweb )?{name}[ `]", row))
        assert row, name
        for option in command.params:
            spellings = [*option.opts, *option.secondary_opts]
            if spellings[0].startswith("--") and spellings != ["--json"] and not option.hidden:
                assert any(spelling in row for spelling in spellings), (name, spellings)


def test_every_setting_is_listed():
    read = re.findall(r'env\.\w+\("(\w+)"', (ROOT / "swarmweb/settings.py").read_text())
    listed = re.findall(r"SWARMWEB_(\w+)", (ROOT / "docs/settings.md").read_text())
    assert set(listed) == {"HOME", *read}
