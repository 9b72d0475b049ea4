"""A conclusion, with its citations sorted into those that hold and those that do not."""

import re

from pydantic import BaseModel

from runs.sources.citations import Claim, RejectedClaim
from runs.strategies.channel.cited import CITATION, NO_QUOTE, Cited, find_citations
from runs.strategies.channel.plan import Evidence

FAILED_MARK = "[citation failed its check]"
NO_QUOTE_MARK = "[unverified: no quote]"
CLAIM_CHARACTERS = 400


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
        (start, end), correction = _correction(cited)
        conclusion.text += text[copied:start] + correction
        copied = end
    conclusion.text += text[copied:]
    return conclusion


def _correction(cited: Cited) -> tuple[tuple[int, int], str]:
    """A span of the text and what replaces it: true lines, a mark in place of a false quote, or a mark at the end."""
    match = cited.match
    end = (match.end(), match.end())
    if not cited.problem:
        return (end, "") if cited.evidence_id else (match.span("lines"), cited.lines)
    if match["quote"] or match["code"]:
        return match.span("quote" if match["quote"] else "code"), FAILED_MARK
    return end, f" {NO_QUOTE_MARK if cited.problem == NO_QUOTE else FAILED_MARK}"


def _sentence_around(match: re.Match[str]) -> str:
    """What the citation is offered for: its line up to the citation, less any quotes before it."""
    line = match.string[: match.start()].rpartition("\n")[2][-3 * CLAIM_CHARACTERS :]
    before = CITATION.sub(lambda other: "" if other["quote"] or other["code"] else other[0], line)
    before = before.removesuffix("`").strip(" ,;:([*-")
    return re.split(r"(?<=[.!?]) +(?=\w)", before)[-1][-CLAIM_CHARACTERS:] or match[0][:CLAIM_CHARACTERS]
