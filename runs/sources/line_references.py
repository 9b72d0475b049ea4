"""A “file.py:12”, an “issue:7” or a link that a model types in its prose would pass for a citation."""

import re
from collections.abc import Collection, Sequence

from runs.sources.citations import Citation
from runs.sources.manifest import COMMIT, ISSUE

REMOVED = "[…]"
_PATH = r"(?<![\w/.:@-])(?P<path>[\w./-]{1,200}\.[A-Za-z]\w{0,9}|[\w./-]{0,200}(?:Dockerfile|Makefile|README))"
_LINES = r"(?P<start>\d{1,9})(?:(?:[-–]| to )L?(?P<end>\d{1,9}))?"
LINE_REFERENCES = (
    re.compile(rf"{_PATH}`?(?::L?|#L|,? (?P<open>\()?(?:at |on )?(?:lines? |L)){_LINES}(?(open)\)?)"),
    re.compile(rf"\b[Ll]ines? {_LINES} (?:of|in) `?{_PATH}"),
)
# After a space an id needs a digit, since “defaced” is hexadecimal too.
DOCUMENT_REFERENCE = re.compile(
    r"\b(?:commit(?::| `?(?=[a-f]*\d))(?P<sha>[0-9a-f]{7,64})|(?:issue:|(?:issue|PR|pull request) #)(?P<number>\d+))\b",
    re.IGNORECASE,
)
CODE_OR_LINK = re.compile(
    r"```.*?```|`[^`\n]*`|(?<![\w\])])\[(?P<label>[^\[\]\n]*)\]\((?P<target>(?:[^()\n]|\([^()\n]*\))*)\)", re.DOTALL
)


def without_unchecked_lines(prose: str, checked: Sequence[Citation]) -> str:
    def keep_if_checked(match: re.Match[str]) -> str:
        start, end = int(match["start"]), int(match["end"] or match["start"])
        holds = any(
            match[0] in citation.quote
            or (
                f"/{citation.path}".endswith(f"/{match['path']}")
                and citation.start_line <= start <= end <= citation.end_line
            )
            for citation in checked
        )
        return match[0] if holds else _removed(match[0])

    def keep_if_cited(match: re.Match[str]) -> str:
        mention = re.compile(match["sha"] or rf"(?:#|{ISSUE}){match['number']}\b")
        holds = any(_is_named(cited.path, _document(match)) or mention.search(cited.quote) for cited in checked)
        return match[0] if holds else _removed(match[0])

    for reference in LINE_REFERENCES:
        prose = reference.sub(keep_if_checked, prose)
    return DOCUMENT_REFERENCE.sub(keep_if_cited, prose)


def without_links(prose: str, known: Collection[str] = ()) -> str:
    """Leaves each link's label."""
    return CODE_OR_LINK.sub(lambda link: link[0] if link["target"] in (None, *known) else link["label"], prose)


def referred_to(prose: str) -> list[str]:
    """The names of the documents that the prose points into."""
    paths = [match["path"] for reference in LINE_REFERENCES for match in reference.finditer(prose)]
    return [*paths, *map(_document, DOCUMENT_REFERENCE.finditer(prose))]


def _document(match: re.Match[str]) -> str:
    return COMMIT + match["sha"].lower() if match["sha"] else ISSUE + match["number"]


def _removed(reference: str) -> str:
    """A backtick in it has a partner outside."""
    ticks = "`" * reference.count("`")
    return ticks + REMOVED if reference.lower().startswith(("line ", "lines ", "commit ")) else REMOVED + ticks


def _is_named(path: str, name: str) -> bool:
    """A commit's id may be written longer or shorter."""
    return path == name or (path.startswith(COMMIT) and (path.startswith(name) or name.startswith(path)))
