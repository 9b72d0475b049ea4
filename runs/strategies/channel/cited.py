"""Finds the citations in an agent's prose, and checks them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from pydantic import BaseModel

from runs.refusal import BadInput
from runs.sources.citations import Citation, Claim, Quotable, check_claims, file_url
from runs.sources.contents import open_snapshot, split_lines
from runs.strategies.channel.plan import Evidence

NO_QUOTE = "It has no quote, so it cannot be checked."
PLACE_CHARACTERS = 120
MAX_CHECKED = 200
CITATION = re.compile(
    r"""
    (?<![\w./:@+-])
    (?: evidence:(?P<item>[\w-]*\w)
      | (?P<path>(?:issue|commit):\w+ | (?<=`)[^`:\n"]{1,300}(?=:\d[\d–-]*`) | [\w./@+-]{1,300})
        (?: :L? | \#L | `?,?[ ]\(?lines?[ ] )
        (?P<lines>(?P<first>\d{1,9})(?:[-–]L?(?P<last>\d{1,9}))?)(?!\w) )
    (?: `?\*{0,2}\)?[ :,(—–-]{0,3}[ (—]
        # A quote may hold quotation marks of its own, so it ends at one that only punctuation follows.
        (?P<quote> ".{1,2000}?"(?=[.,;:!?)\]*_`]*(?:[\s—–]|$)) | “[^”]{1,2000}” )
      # A code span is a quote too, unless it is the next citation.
      | `?\*{0,2}:?[ ](?P<code>`(?![^`]{1,300}?(?::L?|\#L)\d[\dL–-]*`|evidence:)[^`]{1,2000}`)
      | `? )
    """,
    re.VERBOSE | re.DOTALL,
)
FILE_NAME = re.compile(r"\S*(/\S*[A-Za-z]\S*|\.(?!(com|org|net|io|dev|local|internal)$)[A-Za-z]\w*)|(issue|commit):\w+")


class Verdict(BaseModel):
    """What is kept of a citation's check, beside the message that holds it."""

    place: str
    problem: str = ""
    url: str = ""


@dataclass
class Cited:
    match: re.Match[str]
    citation: Citation  # Once it has passed, at its true lines.
    problem: str = ""

    @property
    def evidence_id(self) -> str | None:
        return self.match["item"]

    @property
    def lines(self) -> str:
        first, last = self.citation.start_line, self.citation.end_line
        return f"{first}-{last}" if last != first else str(first)


def find_citations(text: str, snapshot_id: str, evidence: list[Evidence]) -> list[Cited]:
    """In the order of the text. Each has either passed, or has a `problem`."""
    found = list(map(_as_written, _matches(text, snapshot_id)))
    _check_files([cited for cited in found[:MAX_CHECKED] if not cited.evidence_id], snapshot_id)
    _check_evidence([cited for cited in found[:MAX_CHECKED] if cited.evidence_id], evidence)
    for cited in found[MAX_CHECKED:]:
        cited.problem = f"Only the first {MAX_CHECKED} citations of a text are checked."
    return found


def verdicts(text: str, snapshot_id: str, evidence: list[Evidence]) -> list[Verdict]:
    def verdict(cited: Cited) -> Verdict:
        true = cited.citation
        if cited.evidence_id:
            return Verdict(place=true.path[:PLACE_CHARACTERS], problem=cited.problem)
        url = "" if cited.problem else file_url(snapshot_id, true.path, true.start_line, true.end_line)
        return Verdict(place=f"{true.path[-PLACE_CHARACTERS:]}:{cited.lines}", problem=cited.problem, url=url)

    distinct = {
        (found.place, found.problem): found for found in map(verdict, find_citations(text, snapshot_id, evidence))
    }
    return list(distinct.values())


def _matches(text: str, snapshot_id: str) -> Iterator[re.Match[str]]:
    """What only looks like a citation has no quote, so the search goes on inside what looks like one."""
    position = 0
    while match := CITATION.search(text, position):
        if match["item"] or _names_a_file(match["path"], snapshot_id):
            yield match
            position = match.end()
        else:
            position = match.end("lines")


def _as_written(match: re.Match[str]) -> Cited:
    first = int(match["first"] or 0)
    path = match["path"] or f"evidence:{match['item']}"
    quote = (match["quote"] or match["code"] or "")[1:-1]
    return Cited(match, Citation(path=path, start_line=first, end_line=int(match["last"] or first), quote=quote))


def _names_a_file(path: str, snapshot_id: str) -> bool:
    """A time of day, or a host with its port, is no citation."""
    return path in open_snapshot(snapshot_id).digests or bool(FILE_NAME.fullmatch(path.rpartition(" ")[2]))


def _check_files(found: list[Cited], snapshot_id: str) -> None:
    """All in one check, which reads each file once. A claim's text is the citation's position."""
    claims = [Claim(text=str(n), citations=[cited.citation]) for n, cited in enumerate(found) if cited.citation.quote]
    checked = check_claims(snapshot_id, claims)
    for passed in checked.passed:
        found[int(passed.text)].citation = passed.citations[0]
    for rejected in checked.rejected:
        found[int(rejected.text)].problem = rejected.reason
    for cited in found:
        if not cited.citation.quote:
            try:
                open_snapshot(snapshot_id).resolve(cited.citation.path)
                cited.problem = NO_QUOTE
            except BadInput as refusal:
                cited.problem = refusal.detail


def _check_evidence(found: list[Cited], evidence: list[Evidence]) -> None:
    """Evidence is cited by its id, so a quote is optional."""
    ids = {cited.evidence_id for cited in found}
    items = {item.id: Quotable(split_lines(f"{item.title}\n{item.text}")) for item in evidence if item.id in ids}
    for cited in found:
        if cited.evidence_id not in items:
            cited.problem = f"No evidence has the id {cited.evidence_id}."
        elif cited.citation.quote.strip() and not any(items[cited.evidence_id].places(cited.citation.quote)):
            cited.problem = f"The quote is not in {cited.evidence_id}."
