"""Checks that each citation quotes what the snapshot really says."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import accumulate
from urllib.parse import quote as url_quote

from pydantic import BaseModel, Field

from runs.refusal import BadInput
from runs.sources.contents import open_snapshot

MIN_QUOTE_CHARACTERS = 4
MAX_QUOTE_LINES = 80
MAX_QUOTE_CHARACTERS = 8000


class Citation(BaseModel):
    path: str = Field(description="A file's path, or commit:SHA, or issue:NUMBER.")
    start_line: int
    end_line: int
    quote: str = Field(description="Copied exactly from those lines, with no line numbers and nothing left out.")


class Claim(BaseModel):
    text: str
    citations: list[Citation]


class RejectedClaim(Claim):
    reason: str


class Checked(BaseModel):
    passed: list[Claim] = []
    rejected: list[RejectedClaim] = []
    moved: int = 0  # Citations of passed claims whose quote was found at other lines.


class Quotable:
    """A document in which a quote can be found however it is indented or wrapped."""

    def __init__(self, lines: list[str]) -> None:
        self.lines = lines
        words = ["".join(word + " " for word in line.split()) for line in lines]
        self._flat = "".join(words)
        self._starts = [0, *accumulate(map(len, words))]

    def places(self, quote: str) -> Iterator[tuple[int, int, int]]:
        """The first line, last line and offset of each occurrence that does not start or end inside a word."""
        wanted = " ".join(quote.split())
        offset = -1
        while (offset := self._flat.find(wanted, offset + 1)) >= 0:
            end = offset + len(wanted)
            if not (self._splits_word(offset) or self._splits_word(end)):
                yield bisect_right(self._starts, offset), bisect_right(self._starts, end - 1), offset

    def original(self, first: int, last: int, offset: int, quote: str) -> str:
        """That occurrence with the document's own spacing."""
        text = "\n".join(self.lines[first - 1 : last])
        solid = [position for position, character in enumerate(text) if not character.isspace()]
        before = len(self._flat[self._starts[first - 1] : offset].replace(" ", ""))
        start = 0 if before == 0 and last > first else solid[before]
        return text[start : solid[before + len("".join(quote.split())) - 1] + 1]

    def _splits_word(self, offset: int) -> bool:
        pair = self._flat[max(offset - 1, 0) : offset + 1].replace("_", "a")
        return offset > 0 and pair.isascii() and pair.isalnum()


def check_claims(snapshot_id: str, claims: Iterable[Claim]) -> Checked:
    """A claim passes only if it has citations and every one of them holds."""
    contents = open_snapshot(snapshot_id)
    quotable = cache(lambda path: Quotable(contents.lines(path)))

    def check(citation: Citation) -> Citation:
        path = contents.resolve(citation.path)
        return _located(citation, path, quotable(path))

    checked = Checked()
    for claim in claims:
        try:
            if not claim.citations:
                raise BadInput("It has no citation.")
            citations = [check(citation) for citation in claim.citations]
        except BadInput as refusal:
            checked.rejected.append(RejectedClaim(text=claim.text, citations=claim.citations, reason=refusal.detail))
        else:
            checked.passed.append(Claim(text=claim.text, citations=citations))
            checked.moved += sum(
                not given.start_line <= true.start_line <= true.end_line <= given.end_line
                for given, true in zip(claim.citations, citations, strict=True)
            )
    return checked


def _located(citation: Citation, path: str, document: Quotable) -> Citation:
    """The citation at exactly the lines that hold its quote: of several, those nearest to the lines it gave."""
    quote = citation.quote
    if len("".join(quote.split())) < MIN_QUOTE_CHARACTERS or not any(map(str.isalnum, quote)):
        raise BadInput(f"The quote from {path} is too short to be evidence.")
    if len(quote) > MAX_QUOTE_CHARACTERS:
        raise BadInput(f"The quote from {path} is longer than {MAX_QUOTE_CHARACTERS:,} characters.")

    def distance(place: tuple[int, int, int]) -> int:
        return max(citation.start_line - place[0], 0) + max(place[1] - citation.end_line, 0)

    if not (place := min(document.places(quote), key=distance, default=None)):
        raise BadInput(f"The quote is not in {path}, at lines {citation.start_line}–{citation.end_line} or elsewhere.")
    first, last, offset = place
    if last - first >= MAX_QUOTE_LINES:
        raise BadInput(f"The quote from {path} is longer than {MAX_QUOTE_LINES} lines.")
    return Citation(path=path, start_line=first, end_line=last, quote=document.original(first, last, offset, quote))


def file_url(snapshot_id: str, path: str, start: int = 0, end: int = 0) -> str:
    lines = f"?lines={start}-{end or start}#L{start}" if start else ""
    return f"/snapshots/{snapshot_id}/files/{url_quote(path, safe='/:')}{lines}"
