"""Every page, in every state: no console error, no other host, no sideways scroll, no serious axe-core finding."""

from pathlib import Path

import pytest
from axe_playwright_python.base import AXE_SCRIPT
from playwright.sync_api import expect

from tests.support import showroom

FAULTS = Path(__file__).with_name("faults.js").read_text()
# The narrow view changes only colour and layout, so only the rules that depend on those are run again.
WIDE, NARROW = (1440, "light"), (390, "dark")
# A hidden page does not refresh itself, so it holds still while it is checked.
HOLD_STILL = "Object.defineProperty(document, 'hidden', { value: true })"
SPOIL = """() => {
  Object.assign(document.querySelector("h1").style, { color: "var(--line)", width: "2000px" });
  document.body.append(document.createElement("button"));
}"""


class Inspector:
    def __init__(self, page, url):
        self.page, self.url = page, url
        self.views, self.passed = [WIDE, NARROW], set()
        page.add_init_script(HOLD_STILL)
        page.add_init_script(AXE_SCRIPT)

    def check(self, paths):
        found = []
        for name, path in paths.items():
            assert self.page.goto(self.url + path).status == 200, path
            found += [f"{name}, {fault}" for fault in self.faults()]
        return found

    def faults(self):
        """Each page starts in the view that the last one ended in, which saves a layout."""
        first, second = self.views
        found = self.faults_in(first)
        self.page.set_viewport_size({"width": second[0], "height": 900})
        self.page.emulate_media(color_scheme=second[1])
        found += self.faults_in(second) + self.page.problems
        self.views.reverse()
        self.page.problems.clear()
        return found

    def faults_in(self, view):
        result = self.page.evaluate(FAULTS, {"everyRule": view == WIDE, "passed": "\n".join(self.passed)})
        self.passed.update(result["passed"])
        return [f"{view[0]} px: {fault}" for fault in result["faults"]]


def open_and_close_a_span_by_keyboard(page):
    link = page.locator("#tree").get_by_role("link", name="turn 1", exact=True)
    link.press("Enter")
    expect(page.locator("#span")).to_be_focused()
    page.keyboard.press("Escape")
    expect(page.locator("#span")).to_have_count(0)
    expect(link).to_be_focused()


@pytest.mark.timeout(900)
def test_every_page_is_sound(provider, installation, page, tmp_path):
    # No worker dies here, and a lease that ran out on a busy machine would change what the pages show.
    installation.environment |= {"HF_HUB_OFFLINE": "1", "SWARMWEB_LEASE_SECONDS": "120"}
    installation.serve()
    api = installation.api()
    inspector = Inspector(page, installation.url)
    faults = inspector.check({"sign-in": "/sign-in/"})
    page.goto(installation.link)
    faults += inspector.check({f"empty {name}": path for name, path in showroom.SECTIONS.items()})

    filled = showroom.finished(api, provider, tmp_path / "project") | showroom.evaluated(api)
    filled |= showroom.stopped(api, provider) | showroom.running(api, provider)
    faults += inspector.check(filled | showroom.SECTIONS | showroom.FORMS)
    assert not faults, "\n".join(faults)

    page.goto(installation.url + filled["done-agent"])
    open_and_close_a_span_by_keyboard(page)
    page.evaluate(SPOIL)
    noticed = "\n".join(inspector.faults())
    for fault in ("1440 px: color-contrast", "390 px: color-contrast", "390 px: it scrolls sideways", "button-name"):
        assert fault in noticed
