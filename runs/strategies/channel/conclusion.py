"""A conclusion, with its citations sorted into those that hold and those that do not."""

import re

from pydantic import BaseModel

from runs.sources.citations import Claim, RejectedClaim
from runs.strategies.channel.cited import CITATION, NO_QUOTE, Cited, find_citations
from runs.strategies.channel.plan import Evidence

FAILED_MARK = "[citation failed its check]"
NO_QUOTE_MARK = "[unverified: no quote]"
CLAIM_CHARACTERS = 400
CLOSER_OF = {"`": "`", "*": "*", "(": ")"}


class Conclusion(BaseModel):
    text: str
    snapshot_id: str = ""
    claims: list[Claim] = []
    rejected_claims: list[RejectedClaim] = []
    cited_evidence: list[str] = []

    def add(self, cited: Cited) -> None:
        claim = _sentence_around(cited.match)
        if cited.problem:
            self.rejected_claims.append(RejectedClaim(text=claim, citations=[cited.citation], reason=cited.problem))
        elif cited.evidence_id:
            self.cited_evidence = list(dict.fromkeys([*self.cited_evidence, cited.evidence_id]))
        elif self.claims and self.claims[-1].text == claim:
            self.claims[-1].citations.append(cited.citation)
        else:
            self.claims.append(Claim(text=claim, citations=[cited.citation]))


def check_conclusion(text: str, snapshot_id: str, evidence: list[Evidence]) -> Conclusion:
    conclusion, copied = Conclusion(text="", snapshot_id=snapshot_id), 0
    for cited in find_citations(text, snapshot_id, evidence):
        conclusion.add(cited)
        conclusion.text += _corrected(text[copied : cited.match.start()], cited)
        copied = cited.match.end()
    conclusion.text += text[copied:]
    return conclusion


def _corrected(before: str, cited: Cited) -> str:
    """A citation and the text before it. One that holds gets its true lines, and nothing is left of a false one."""
    match = cited.match
    if cited.problem == NO_QUOTE:
        return f"{before}{match[0]} {NO_QUOTE_MARK}"
    if cited.problem:
        return _without_openers(before, match) + FAILED_MARK
    if cited.evidence_id:
        return before + match[0]
    start, end = match.span("lines")
    return before + match.string[match.start() : start] + cited.lines + match.string[end : match.end()]


def _without_openers(before: str, match: re.Match[str]) -> str:
    """The backtick, asterisks or bracket that a citation closes go with it."""
    closers = list(match[0].removesuffix(match["quote"] or match["code"] or ""))
    while (closer := CLOSER_OF.get(before[-1:])) in closers:
        closers.remove(closer)
        before = before[:-1]
    return before


def _sentence_around(match: re.Match[str]) -> str:
    """What the citation is offered for: its line up to the citation, less any quotes before it."""
    line = match.string[: match.start()].rpartition("\n")[2][-3 * CLAIM_CHARACTERS :]
    before = CITATION.sub(lambda other: "" if other["quote"] or other["code"] else other[0], line)
    before = before.removesuffix("`").strip(" ,;:([*-")
    return re.split(r"(?<=[.!?]) +(?=\w)", before)[-1][-CLAIM_CHARACTERS:] or match[0][:CLAIM_CHARACTERS]
