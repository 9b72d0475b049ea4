"""Keeps a model's own words apart from evidence: no file text, and no reference that was not checked."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from runs.sources.citations import Citation
from runs.sources.line_references import REMOVED, without_unchecked_lines

Words = tuple[str, ...]

WORD = re.compile(r"\w+")
# Fewer words than this in a row could be a coincidence, or a name.
COPIED_WORDS = 8
COPIED_LINE_CHARACTERS = 16
CODE_OR_MARK = re.compile(r"(```.*?```|`[^`\n]*`)|(?:^|\s)(?:\[\^?\d+(?:[,–-] ?\d+)*\])+", re.DOTALL)


class Withheld:
    """Text that must not be passed on. A copy is a long run of its words, or one whole line, however it is spaced."""

    def __init__(self, texts: Iterable[str], but: Iterable[str]) -> None:
        self._runs: set[Words] = set()
        self._short_lines: dict[Words, set[str]] = defaultdict(set)
        allowed = [" ".join(text.split()) for text in but]
        for text in texts:
            self._runs.update(_runs_of(WORD.findall(text), COPIED_WORDS))
            for line in {" ".join(line.split()) for line in text.splitlines()}:
                # A line with no space in it is a name, which a reader must be free to use.
                if " " in line and len(line) >= COPIED_LINE_CHARACTERS:
                    self._short_lines[tuple(WORD.findall(line))].add(line)
        for text in allowed:
            self._runs.difference_update(_runs_of(WORD.findall(text), COPIED_WORDS))
        self._allowed = "\n".join(allowed)

    def removed_from(self, prose: str) -> str:
        matches = list(WORD.finditer(prose))
        words, flat = [match[0] for match in matches], " ".join(prose.split())
        copied = {
            place
            for length in range(1, COPIED_WORDS + 1)
            for start, run in enumerate(_runs_of(words, length))
            if run in self._runs
            or any(line in flat and line not in self._allowed for line in self._short_lines.get(run, ()))
            for place in range(start, start + length)
        }
        pieces, kept_from = [], 0
        for place in sorted(copied):
            if place - 1 not in copied:
                pieces += [prose[kept_from : matches[place].start()], REMOVED]
            kept_from = matches[place].end()
        return "".join([*pieces, prose[kept_from:]])


def _runs_of(words: list[str], length: int) -> Iterator[Words]:
    return zip(*(words[offset:] for offset in range(length)), strict=False)


def without_unchecked_references(prose: str, checked: Sequence[Citation]) -> str:
    """A “[3]”, a “file.py:12” or an “issue:7” that a model types would pass for a citation."""
    return without_unchecked_lines(CODE_OR_MARK.sub(lambda match: match[1] or "", prose), checked).strip()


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
