"""The one Markdown report. A model writes its answer; its contradictions, sources and gaps are set by code."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel

from runs.models import Status
from runs.models.role import Stage, role_title
from runs.sources.citations import RejectedClaim
from runs.strategies.roles.answers import Contradiction, KeptClaim, Side, Synthesis
from runs.strategies.roles.dossier import Dossier, Part
from runs.strategies.roles.plan import Study
from runs.strategies.roles.prose import Evidence, numbers_in, with_known_numbers, without_numbers

FROM_MEMORY = "This report has no source. It rests on the model's memory, and nothing in it has been checked."
NO_SYNTHESIS = "No synthesis was written, so these are the roles' findings side by side."
CLAIMS_HEADING = "## Claims"


class Report(BaseModel):
    answer: str
    claims: list[KeptClaim]
    rejected_claims: list[RejectedClaim]
    files: list[str]
    gaps: list[str]
    contradictions: list[Contradiction]
    roles: list[dict[str, Any]]
    lessons: list[dict[str, Any]]
    snapshot_id: str


def write_report(
    study: Study, dossier: Dossier, writer: Part | None, lessons: list[dict[str, Any]], snapshot_id: str
) -> Report:
    parts = [*dossier.parts, *([writer] if writer else [])]
    if writer and writer.run.status == Status.DONE:
        synthesis = Synthesis.model_validate(writer.run.output)
    else:
        synthesis = _side_by_side(study, dossier)
    synthesis.contradictions += _disputes_left_out(synthesis, dossier)
    _check_prose(synthesis, study, dossier.claims)
    used = numbers_in(synthesis.answer).union(synthesis.used_claims)
    for claim in dossier.claims:
        claim.used = claim.number in used
    gaps = [f"{part.role.title}: {part.run.reason or part.outcome}" for part in parts if part.outcome != Status.DONE]
    gaps = list(dict.fromkeys(gaps + synthesis.gaps))
    cited = Counter(c.path for claim in dossier.claims for c in claim.citations for _ in range(1 + claim.used))
    return Report(
        answer="\n\n".join(_sections(study, synthesis, dossier.claims, gaps)),
        claims=dossier.claims,
        rejected_claims=[claim for _, findings in dossier.reported for claim in findings.rejected_claims],
        files=[path for path, _ in cited.most_common()],
        gaps=gaps,
        contradictions=synthesis.contradictions,
        roles=[{"role": part.role.name, "run_id": part.run.id, "outcome": part.outcome} for part in parts],
        lessons=lessons,
        snapshot_id=snapshot_id,
    )


def _side_by_side(study: Study, dossier: Dossier) -> Synthesis:
    """For a single agent, and for a swarm whose synthesizer did not report."""
    # A researcher never saw the report's numbers, so any that it wrote would lead to the wrong claims.
    summaries = {
        role.title: without_numbers(findings.summary) if role.stage == Stage.RESEARCH else findings.summary
        for role, findings in dossier.reported
    }
    prose = [NO_SYNTHESIS, *(f"## {title}\n\n{summary}" for title, summary in summaries.items())]
    return Synthesis.model_construct(
        answer="\n\n".join(prose if study.writer else summaries.values()),
        used_claims=[],
        contradictions=[],
        gaps=[gap for _, findings in dossier.reported for gap in findings.gaps],
    )


def _disputes_left_out(synthesis: Synthesis, dossier: Dossier) -> list[Contradiction]:
    """A dispute is listed whether or not the synthesizer dealt with it."""
    weighed = {number for found in synthesis.contradictions for number in found.disputed_claims}
    objections = defaultdict(list)
    for role, findings in dossier.reported:
        for dispute in findings.disputes:
            objections[dispute.claim].append(Side(role=role.name, position=dispute.why))
    return [
        Contradiction(
            topic=f"Claim [{claim.number}]",
            disputed_claims=[claim.number],
            sides=[Side(role=claim.role, position=claim.text), *objections[claim.number]],
            resolved=False,
            resolution="No synthesis weighed it.",
        )
        for claim in dossier.claims
        if claim.number in objections and claim.number not in weighed
    ]


def _check_prose(synthesis: Synthesis, study: Study, claims: list[KeptClaim]) -> None:
    evidence = Evidence(claims, {url for claim in claims for url in claim.urls}, {role.source for role in study.roles})

    def cleaned(text: str) -> str:
        return with_known_numbers(evidence.keep_checked(text), len(claims))

    synthesis.answer, synthesis.gaps = cleaned(synthesis.answer), list(map(cleaned, synthesis.gaps))
    for found in synthesis.contradictions:
        found.topic, found.resolution = cleaned(found.topic), cleaned(found.resolution)
        found.sides = [Side(role=cleaned(side.role), position=cleaned(side.position)) for side in found.sides]


def _sections(study: Study, synthesis: Synthesis, claims: list[KeptClaim], gaps: list[str]) -> Iterator[str]:
    if not any(claim.citations or claim.urls for claim in claims):
        yield f"> {FROM_MEMORY}"
    yield synthesis.answer
    if study.writer:
        yield "## Contradictions"
        yield "\n".join(map(_contradiction, synthesis.contradictions)) or "None was reported between the roles."
    if gaps:
        yield "## Gaps"
        yield "\n".join(f"- {_line(gap)}" for gap in gaps)
    if claims:
        yield CLAIMS_HEADING
        yield "\n".join(map(_claim, claims))


def _contradiction(found: Contradiction) -> str:
    sides = "".join(f"\n  - {role_title(_line(side.role))}: {_line(side.position)}" for side in found.sides)
    verdict = "Resolved" if found.resolved else "Left open"
    return f"- **{_line(found.topic)}**{sides}\n  - *{verdict}:* {_line(found.resolution)}"


def _claim(claim: KeptClaim) -> str:
    places = [f"`{cited.path.replace('`', '')}:{cited.start_line}-{cited.end_line}`" for cited in claim.citations]
    about = [role_title(claim.role).lower(), *(["disputed"] * claim.disputed), *places, *(f"<{u}>" for u in claim.urls)]
    return f"{claim.number}. {_line(claim.text)} ({', '.join(about)})"


def _line(text: str) -> str:
    return " ".join(text.split())
