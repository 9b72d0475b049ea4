"""The role swarm: researchers side by side, then reviewers who see their findings, then the synthesis."""

from typing import Any

from runs.agents.project_tools import project_snapshot
from runs.engine.children import Child
from runs.engine.context import Context
from runs.engine.outcomes import Outcome
from runs.engine.programs import program
from runs.models import Status
from runs.models.role import Stage
from runs.strategies.roles.bank import Bank
from runs.strategies.roles.dossier import Dossier, Part
from runs.strategies.roles.learning import learn
from runs.strategies.roles.plan import RolesPlan, Study
from runs.strategies.roles.postings import Postings
from runs.strategies.roles.report import write_report
from runs.strategies.roles.salvage import salvage
from runs.strategies.roles.several import joined_reports


@program("roles", salvage)
async def run_roles(ctx: Context) -> Outcome:
    plan = RolesPlan.model_validate(ctx.run.spec)
    if plan.project_id and not plan.snapshot_id:
        plan.snapshot_id = await project_snapshot(ctx, plan.project_id)
    budget = await _budget(ctx)
    if len(plan.studies) > 1:
        return await _run_several(ctx, plan, budget)
    return await _run_study(ctx, plan, plan.studies[0], budget)


async def _budget(ctx: Context) -> int:
    """What the tightest cap has left, which may be the day's. After a resume, shares also cover what was spent."""
    attempt = ctx.run.resumes + 1
    left = await ctx.money_left(f"left for attempt {attempt}")
    return ctx.note(f"budget of attempt {attempt}", left + sum(child.cost for child in ctx.children), "step")


async def _run_study(ctx: Context, plan: RolesPlan, study: Study, budget: int) -> Outcome:
    bank = Bank(ctx.run.id, plan.project_id, study.task)
    names = [role.name for role in study.roles]
    recalled = await ctx.step("lessons recalled", lambda: bank.recall(names)) if plan.teacher else []
    postings = Postings(study.task, plan.snapshot_id, recalled, study.shares(budget))
    # A reserve comes off the run's own cap, so it includes the part of that cap which is out of reach today.
    kept_back = postings.shares[study.writer.name] + max((ctx.run.cap or 0) - budget, 0) if study.writer else 0

    dossier = Dossier()
    for roles in (study.at(Stage.RESEARCH), study.at(Stage.REVIEW)):
        children = [postings.child(role, dossier) for role in roles]
        ended = await ctx.wait(await ctx.spawn(children, plan.roles_at_once, kept_back))
        for role, child in zip(roles, ended, strict=True):
            dossier.add(role, child)

    writer = None
    if study.writer and dossier.reported:
        [child] = await ctx.wait(await ctx.spawn([postings.child(study.writer, dossier)]))
        writer = Part(study.writer, child)
    parts = [*dossier.parts, *([writer] if writer else [])]
    used = [lesson for lesson in recalled if any(lesson in postings.lessons_for(part.role) for part in parts)]
    report = write_report(study, dossier, writer, used, plan.snapshot_id) if dossier.reported else None

    patterns = bank.patterns(parts)
    await ctx.write("patterns", lambda tx: bank.store_patterns(patterns), request={"resumes": ctx.run.resumes})
    if plan.teacher:
        await learn(ctx, plan.teacher, bank, dossier, patterns)
    return _ending(
        report.model_dump() if report else None, [(part.role.title, part.outcome, part.run.reason) for part in parts]
    )


async def _run_several(ctx: Context, plan: RolesPlan, budget: int) -> Outcome:
    """Each task gets a part of the cap in proportion to its needs, so that an early one cannot starve the rest."""
    needs = [max(study.least, 1) for study in plan.studies]
    children = [
        Child(
            f"task {number}",
            "roles",
            study.task[:300],
            plan.model_copy(update={"studies": [study]}).model_dump(),
            cap=budget * need // sum(needs),
        )
        for number, (study, need) in enumerate(zip(plan.studies, needs, strict=True), 1)
    ]
    ended = await ctx.wait(await ctx.spawn(children, plan.tasks_at_once))
    outcomes = [(c.key.capitalize(), "partial" if c.partial else c.status, c.reason) for c in ended]
    return _ending(joined_reports(plan, ended), outcomes)


def _ending(output: dict[str, Any] | None, outcomes: list[tuple[str, str, str]]) -> Outcome:
    """`outcomes` has each child's name, outcome and reason."""
    stopped: dict[str, list[str]] = {}
    for name, outcome, why in outcomes:
        if outcome != Status.DONE:
            stopped.setdefault(why or outcome, []).append(name)
    reason = " ".join(f"{', '.join(names)}: {why}" for why, names in stopped.items())[:2000]
    if output:
        return Outcome(output, reason=reason, partial=bool(reason))
    out_of_money = any(outcome == Status.EXHAUSTED for _, outcome, _ in outcomes)
    return Outcome(status=Status.EXHAUSTED if out_of_money else Status.FAILED, reason=f"Nobody reported. {reason}")
