"""What readers hand back, and what a research run puts out."""

from typing import Literal

from pydantic import BaseModel

from runs.sources.citations import Claim, RejectedClaim


class Finding(Claim):
    """A claim whose citations all hold. `support` is empty unless a judge was asked for."""

    support: Literal["", "supported", "unchecked"] = ""


class Verdict(BaseModel):
    """How a report met its contract."""

    state: Literal["kept", "repaired", "breached"] = "kept"
    breach: str = ""
    words: int = 0


class ReaderReport(BaseModel):
    summary: dict[str, str] = {}
    claims: list[Finding] = []
    rejected_claims: list[RejectedClaim] = []
    gaps: list[str] = []
    long_report: str = ""
    files: list[str] = []
    verdict: Verdict = Verdict()
    moved: int = 0
    short_of: str = ""
    notice: str = ""  # What kept the extractive reader from its best.


class Paragraph(BaseModel):
    text: str
    claims: list[int]  # Counted from 1.

    def __str__(self) -> str:
        marks = "".join(f"[{number}]" for number in self.claims)
        # After a list or a block of code, they need a line of their own.
        return ("\n\n" if "\n" in self.text else " ").join([self.text, marks]).rstrip()


class Answer(BaseModel):
    paragraphs: list[Paragraph] = []
    rejected_claims: list[RejectedClaim] = []


class Reading(BaseModel):
    """One reader, as its research run saw it end."""

    run_id: str
    wave: int
    title: str
    question: str
    status: str
    reason: str
    report: ReaderReport | None


class ReaderLine(BaseModel):
    run_id: str
    wave: int
    question: str
    status: str
    verdict: Verdict | None


class Findings(BaseModel):
    answer: str
    paragraphs: list[Paragraph]
    claims: list[Finding]
    rejected_claims: list[RejectedClaim]
    files: list[str]
    gaps: list[str]
    readers: list[ReaderLine]
    snapshot_id: str
    commit: str
