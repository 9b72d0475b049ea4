"""Research: a few readers each take one narrow question, and a lead answers from their checked claims."""

from typing import Any

from runs.agents.project_tools import project_snapshot
from runs.engine.children import Child
from runs.engine.context import Context
from runs.engine.outcomes import Outcome, RunStopped
from runs.engine.programs import program
from runs.llm.prompt import fingerprint
from runs.models import Run, Status
from runs.strategies.research.briefs import brief_for
from runs.strategies.research.evidence import claims_of, compile_findings, named_gaps, reading_of, stored_readings
from runs.strategies.research.extractive import ranked_files
from runs.strategies.research.findings import Answer, Reading
from runs.strategies.research.lead import split_question, write_answer
from runs.strategies.research.plan import Assignment, Brief, ResearchPlan


def findings_so_far(run: Run) -> dict[str, Any] | None:
    if (reader := run.children.first()) is None:
        return None
    plan = ResearchPlan.model_validate(run.spec)
    return compile_findings(plan, reader.spec["snapshot_id"], stored_readings(run), Answer()).model_dump()


@program("research", salvage=findings_so_far)
async def run_research(ctx: Context) -> Outcome:
    plan = await ctx.plan(ctx.run.id, ResearchPlan)
    snapshot_id = await project_snapshot(ctx, plan.project_id)

    async def wave(number: int, briefs: dict[str, Brief]) -> list[Reading]:
        tasks = {
            key: Assignment(research_id=ctx.run.id, snapshot_id=snapshot_id, wave=number, brief=brief)
            for key, brief in briefs.items()
        }
        readers = (Child(key, "reader", task.brief.title, task.model_dump()) for key, task in tasks.items())
        ended = await ctx.wait(await ctx.spawn(readers, reserve=plan.reserve))
        return [reading_of(tasks[reader.key], reader) for reader in ended]

    briefs = plan.briefs or await split_question(ctx, plan, snapshot_id)
    readings = await wave(1, {f"reader {number}": brief for number, brief in enumerate(briefs, 1)})
    if follow_ups := _follow_ups(ctx, plan, readings):
        readings += await wave(2, follow_ups)

    answer, trouble = Answer(), None
    if plan.lead and claims_of(readings):
        try:
            answer = await write_answer(ctx, plan, readings)
        except RunStopped as stopped:
            trouble = stopped
    ranked = [] if plan.reader else await ctx.read(lambda: ranked_files(plan, snapshot_id, readings[0]))
    findings = await ctx.read(lambda: compile_findings(plan, snapshot_id, readings, answer, ranked))
    return _ending(findings.model_dump(), readings, trouble)


def _follow_ups(ctx: Context, plan: ResearchPlan, readings: list[Reading]) -> dict[str, Brief]:
    """A reader for each gap that wave 1 named. After a resume, the gaps that already have one keep their places."""
    if any(reading.status == Status.EXHAUSTED for reading in readings):
        return {}
    gaps = {f"gap {fingerprint(gap.encode())}": gap for gap in named_gaps(readings)}
    begun = {child.key for child in ctx.children}
    keys = sorted(gaps, key=lambda key: key not in begun)[: plan.most_follow_ups]
    return {key: brief_for(gaps[key], plan.contract) for key in keys}


def _ending(output: dict[str, Any], readings: list[Reading], trouble: RunStopped | None) -> Outcome:
    lost = [reading for reading in readings if reading.report is None]
    reasons = [f"The reader of “{reading.title}” did not finish: {reading.reason}" for reading in lost]
    statuses = [reading.status for reading in lost]
    if trouble:
        reasons.append(f"The lead gave no answer, so the checked claims are listed instead. {trouble.reason}")
        statuses.append(trouble.status)
    status = Status.EXHAUSTED if Status.EXHAUSTED in statuses else Status.FAILED if lost == readings else Status.DONE
    return Outcome(output, status, " ".join(reasons), bool(reasons), trouble.discard if trouble else ())
