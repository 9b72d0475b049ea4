"""Puts the readers' reports together: their claims, their gaps, and the run's output."""

from collections.abc import Iterable
from itertools import zip_longest

from runs.engine.children import ChildRun
from runs.models import Run, Snapshot, Status
from runs.strategies.research.contract import citations_of
from runs.strategies.research.findings import Answer, Finding, Findings, Paragraph, ReaderLine, ReaderReport, Reading
from runs.strategies.research.plan import Assignment, ResearchPlan

NO_EVIDENCE = "No evidence was found for this question, so there is no answer."
NO_REPORT = "No evidence was gathered, because no reader finished."
EXTRACTED = "The extractive reader ranked and quoted the passages that best match. No language model read them."


def reading_of(task: Assignment, run: Run | ChildRun) -> Reading:
    return Reading(
        run_id=run.id,
        wave=task.wave,
        title=task.brief.title,
        question=task.brief.question,
        status=run.status,
        reason=run.reason,
        report=run.output if run.status == Status.DONE else None,
    )


def stored_readings(run: Run) -> list[Reading]:
    readers = run.children.order_by("position")
    return [reading_of(Assignment.model_validate(reader.spec), reader) for reader in readers]


def reports_of(readings: Iterable[Reading]) -> list[ReaderReport]:
    return [reading.report for reading in readings if reading.report]


def identity(claim: Finding) -> str:
    return claim.model_dump_json(exclude={"support"})


def claims_of(readings: list[Reading]) -> list[Finding]:
    """In the order that numbers them."""
    return list({identity(claim): claim for report in reports_of(readings) for claim in report.claims}.values())


def named_gaps(readings: list[Reading]) -> list[str]:
    """Each reader's first gap comes before anyone's second. A brief that was already read is not a gap."""
    seen = {reading.question.casefold() for reading in readings}
    gaps = []
    for rank in zip_longest(*(report.gaps for report in reports_of(readings))):
        for gap in filter(None, rank):
            if gap.casefold() not in seen:
                seen.add(gap.casefold())
                gaps.append(gap)
    return gaps


def compile_findings(
    plan: ResearchPlan,
    snapshot_id: str,
    readings: list[Reading],
    written: Answer,
    ranked: Iterable[str] = (),
) -> Findings:
    """With nothing `written` by a lead, the answer lists the claims. `ranked` paths come first in `files`."""
    claims, reports, paragraphs = claims_of(readings), reports_of(readings), written.paragraphs
    if not claims:
        paragraphs = [Paragraph(text=NO_EVIDENCE if reports else NO_REPORT, claims=[])]
    elif not plan.reader:
        notices = {report.notice for report in reports if report.notice}
        paragraphs = [Paragraph(text=" ".join([EXTRACTED, *notices]), claims=[])]
    elif not paragraphs:
        paragraphs = [Paragraph(text=claim.text, claims=[number]) for number, claim in enumerate(claims, 1)]
    answer = list(map(str, paragraphs))
    if claims and not plan.reader:
        answer.append("\n".join(f"- {claim.text} [{number}]" for number, claim in enumerate(claims, 1)))
    used = [claims[number - 1] for paragraph in paragraphs for number in paragraph.claims]
    cited = [citation.path for citation in citations_of([*used, *claims])]
    unanswered = [each.question for each in readings if not each.report or (each.wave > 1 and not each.report.claims)]
    return Findings(
        answer="\n\n".join(answer),
        paragraphs=paragraphs,
        claims=claims,
        rejected_claims=[claim for report in reports for claim in report.rejected_claims] + written.rejected_claims,
        files=list(dict.fromkeys([*ranked, *cited, *(path for report in reports for path in report.files)])),
        gaps=unanswered + named_gaps(readings),
        readers=[
            ReaderLine(**reading.model_dump(), verdict=reading.report.verdict if reading.report else None)
            for reading in readings
        ],
        snapshot_id=snapshot_id,
        commit=Snapshot.objects.filter(id=snapshot_id).values_list("commit", flat=True).first() or "",
    )
