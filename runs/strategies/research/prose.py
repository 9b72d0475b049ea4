"""Keeps a model's own words apart from evidence: no file text, and no reference that was not checked."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from string import punctuation

from runs.sources.citations import Citation, Quotable
from runs.sources.line_references import REMOVED, without_links, without_unchecked_lines

Words = tuple[str, ...]

WORD = re.compile(r"\w+")
# Fewer words than this in a row could be a coincidence, or a name.
COPIED_WORDS = 8
COPIED_LINE_CHARACTERS = 16
CODE_OR_MARK = re.compile(r"(```.*?```|`[^`\n]*`)|(?:^|\s|(?<=[.,;:!?。]))(?:\[\^?\d+(?:[,–-] ?\d+)*\])+", re.DOTALL)
NAME = re.compile(r"[\w./:-]*", re.ASCII)
# Chinese and Japanese have no spaces, so two characters count as a word. So does each stretch of an endless one.
COUNTED_WORD = re.compile(r"(?:[\u3001-\u9fff]{1,2}|[^\s\u3001-\u9fff]{1,100})…?")


class Withheld:
    """Text that must not be passed on. A copy is a long run of its words, or one whole line, however it is spaced."""

    def __init__(self, texts: Iterable[str], but: Iterable[str]) -> None:
        self._runs: set[Words] = set()
        self._short_lines: dict[Words, set[str]] = defaultdict(set)
        allowed = [" ".join(text.split()) for text in but]
        for text in texts:
            self._runs.update(_runs_of(WORD.findall(text), COPIED_WORDS))
            for line in {" ".join(line.split()) for line in text.splitlines()}:
                # A reader must be free to use a name, even one that has a line to itself.
                if len(line) >= COPIED_LINE_CHARACTERS and not NAME.fullmatch(line.strip(punctuation)):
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
    """A “[3]”, a “file.py:12”, a link or a block of code that a model types would pass for a citation."""
    prose = without_links(_without_unchecked_quotes(prose, checked))
    return without_unchecked_lines(CODE_OR_MARK.sub(lambda match: match[1] or "", prose), checked).strip()


def _without_unchecked_quotes(prose: str, checked: Sequence[Citation]) -> str:
    """A block of code or a block quote stays only if each of its lines is in a checked quote."""
    from markdown_it import MarkdownIt

    quotes = [Quotable(citation.quote.split("\n")) for citation in checked]
    lines = re.split(r"\r\n?|\n", prose)
    for block in reversed(MarkdownIt("js-default").parse(prose)):
        if block.map and block.type in ("fence", "code_block", "blockquote_open"):
            start, end = block.map
            shown = block.content.split("\n") if block.content else [line.strip('> "“”') for line in lines[start:end]]
            if not all(any(any(quote.places(line)) for quote in quotes) for line in shown if WORD.search(line)):
                lines[start:end] = [REMOVED, *[""] * (end - start - 1)]  # Enclosing blocks keep their line numbers.
    return re.sub(rf"(?<={re.escape(REMOVED)})\n{{3,}}", "\n\n", "\n".join(lines))


def word_count(texts: Iterable[str]) -> int:
    return sum(len(COUNTED_WORD.findall(text)) for text in texts)


def cut_to(texts: list[str], max_words: int) -> list[str]:
    """Shortens the longest texts first, until all of them together fit."""
    lengths = sorted(word_count([text]) for text in texts)
    left = max_words
    for place, length in enumerate(lengths):
        if length > (share := left // (len(lengths) - place)):
            return [_first_words(text, share) for text in texts]
        left -= length
    return texts


def _first_words(text: str, most: int) -> str:
    ends = [0, *(word.end() for word in COUNTED_WORD.finditer(text))]
    return text if len(ends) <= most + 1 else f"{text[: ends[most]]}…"
