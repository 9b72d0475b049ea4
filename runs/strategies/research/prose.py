"""Keeps a model's own words apart from evidence: no file text, and no reference that was not checked."""

import re
from collections.abc import Iterable, Iterator, Sequence

from runs.sources.citations import Citation

WORD = re.compile(r"\w+")
# Fewer words than this in a row could be a coincidence, or a name.
COPIED_WORDS = 8
COPIED_LINE_CHARACTERS = 24
REMOVED = "[…]"
LINE_REFERENCE = re.compile(
    r"(?<![\w/.@-])(?P<path>[\w./-]{1,200}\.[A-Za-z]\w{0,9})`?(?::|#L|,? \(?lines? )"
    r"(?P<start>\d{1,9})(?:[-–]L?(?P<end>\d{1,9}))?"
)
CODE_OR_MARK = re.compile(r"(```.*?```|`[^`\n]*`)|(?:^|\s)(?:\[\^?\d+(?:[,–-] ?\d+)*\])+", re.DOTALL)


class Withheld:
    """Text that must not be passed on. A copy is a run of its words, or one whole line, however it is spaced."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._runs: set[int] = set()
        for text in texts:
            self._runs.update(map(hash, _runs_of(WORD.findall(text), COPIED_WORDS)))
            for line in text.splitlines():
                words = WORD.findall(line)
                # One word alone is a name, which a reader must be free to use.
                if 1 < len(words) < COPIED_WORDS and len(line.strip()) >= COPIED_LINE_CHARACTERS:
                    self._runs.add(hash(tuple(words)))

    def allow(self, texts: Iterable[str]) -> None:
        for words in map(WORD.findall, texts):
            for length in range(2, COPIED_WORDS + 1):
                self._runs.difference_update(map(hash, _runs_of(words, length)))

    def removed_from(self, prose: str) -> str:
        matches = list(WORD.finditer(prose))
        words = [match[0] for match in matches]
        copied = {
            place
            for length in range(2, COPIED_WORDS + 1)
            for start, run in enumerate(_runs_of(words, length))
            if hash(run) in self._runs
            for place in range(start, start + length)
        }
        pieces, kept_from = [], 0
        for place in sorted(copied):
            if place - 1 not in copied:
                pieces += [prose[kept_from : matches[place].start()], REMOVED]
            kept_from = matches[place].end()
        return "".join([*pieces, prose[kept_from:]])


def _runs_of(words: list[str], length: int) -> Iterator[tuple[str, ...]]:
    return zip(*(words[offset:] for offset in range(length)), strict=False)


def without_unchecked_references(prose: str, checked: Sequence[Citation]) -> str:
    """A “[3]” or a “file.py:12” that a model types would pass for a citation."""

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

    return LINE_REFERENCE.sub(keep_if_checked, CODE_OR_MARK.sub(lambda match: match[1] or "", prose)).strip()


def word_count(texts: Iterable[str]) -> int:
    return sum(len(text.split()) for text in texts)


def cut_to(texts: list[str], max_words: int) -> list[str]:
    """Shortens the longest texts first, until all of them together fit."""
    lengths = sorted(len(text.split()) for text in texts)
    left = max_words
    for place, length in enumerate(lengths):
        if length > (share := left // (len(lengths) - place)):
            return [f"{' '.join(text.split()[:share])}…" if len(text.split()) > share else text for text in texts]
        left -= length
    return texts
