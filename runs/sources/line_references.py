"""A “file.py:12” or an “issue:7” that a model types in its prose would pass for a citation."""

import re
from collections.abc import Sequence

from runs.sources.citations import Citation
from runs.sources.manifest import COMMIT, ISSUE

REMOVED = "[…]"
LINE_REFERENCE = re.compile(
    r"(?<![\w/.:@-])(?P<path>[\w./-]{1,200}\.[A-Za-z]\w{0,9})`?(?::|#L|,? \(?lines? )"
    r"(?P<start>\d{1,9})(?:[-–]L?(?P<end>\d{1,9}))?"
)
DOCUMENT_REFERENCE = re.compile(rf"\b(?:{COMMIT}[0-9a-f]{{7,64}}|{ISSUE}\d+)\b")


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
        return match[0] if holds else REMOVED + "`" * match[0].count("`")

    def keep_if_cited(match: re.Match[str]) -> str:
        holds = any(_is_named(citation.path, match[0]) or match[0] in citation.quote for citation in checked)
        return match[0] if holds else REMOVED

    return DOCUMENT_REFERENCE.sub(keep_if_cited, LINE_REFERENCE.sub(keep_if_checked, prose))


def _is_named(path: str, name: str) -> bool:
    """A commit's id may be written longer or shorter."""
    return path == name or (path.startswith(COMMIT) and (path.startswith(name) or name.startswith(path)))
