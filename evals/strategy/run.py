"""An evaluation runs the swarm's repeats and scores them. A sequential pass runs once, and becomes a draft golden."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from evals.plans import EvalPlan, GoldenPlan
from evals.store.goldens import store_pass
from evals.strategy.recheck import recheck_each
from evals.subjects import subject_of
from evals.subjects.questions import QuestionsPlan
from runs.engine.children import Child, ChildRun
from runs.engine.context import Context
from runs.engine.outcomes import Outcome
from runs.engine.programs import program
from runs.models import Status


@program("eval")
async def run_evaluation(ctx: Context) -> Outcome:
    plan = await ctx.plan(ctx.run.id, EvalPlan)
    kind = subject_of(plan.kind).child_kind
    wanted = [
        Child(f"{number}.{repeat}", kind, f"{entry.variant or 'The swarm'}, repeat {repeat}", entry.plan)
        for number, entry in enumerate(plan.entries)
        for repeat in range(1, plan.repeats + 1)
        if entry.plan
    ]
    # One at a time, so that each pass's time is its own.
    passes = await ctx.wait(await ctx.spawn(wanted, window=1))
    verdicts = []
    for number in range(len(plan.entries)):
        own = [child.id for child in passes if child.key.startswith(f"{number}.")]
        assess = partial(_assess, ctx.run.id, plan, number, own)
        found = await ctx.step(_key(ctx, f"score {number + 1}"), partial(assess, []), kind="score")
        if "suspects" in found:
            rechecks = await recheck_each(ctx, number, found["suspects"])
            found = await ctx.step(_key(ctx, f"score {number + 1} again"), partial(assess, rechecks), kind="score")
        verdicts.append(found)
    output = {"suite": plan.suite, "evaluations": verdicts}
    if errors := [verdict["summary"] for verdict in verdicts if verdict["verdict"] == "error"]:
        some_scored = Status.DONE if len(errors) < len(verdicts) else Status.FAILED
        return Outcome(output, Status.EXHAUSTED if _exhausted(ctx.children) else some_scored, errors[0], partial=True)
    return Outcome(output)


@program("golden")
async def run_golden(ctx: Context) -> Outcome:
    plan = await ctx.plan(ctx.run.id, GoldenPlan)
    child = Child("pass", subject_of(plan.kind).child_kind, "The careful worker", plan.plan)
    [careful] = await ctx.wait(await ctx.spawn([child]))
    output = await ctx.step(_key(ctx, "labels"), lambda: store_pass(ctx.run.id, careful.id))
    return Outcome(output, careful.status, careful.reason, careful.partial)


@program("questions")
async def run_questions(ctx: Context) -> Outcome:
    plan = await ctx.plan(ctx.run.id, QuestionsPlan)
    wanted = (
        Child(f"question {number}", plan.kind, question.label, question.plan, question.item_id)
        for number, question in enumerate(plan.questions, 1)
    )
    answers = await ctx.wait(await ctx.spawn(wanted, window=1))
    unanswered = [child for child in answers if child.status != Status.DONE]
    status = Status.EXHAUSTED if _exhausted(answers) else Status.DONE
    return Outcome(None, status, unanswered[0].reason if unanswered else "", partial=bool(unanswered))


def _assess(run_id: str, plan: EvalPlan, number: int, pass_ids: list[str], recheck_ids: list[str]) -> dict[str, Any]:
    from evals.store.assessment import assess  # It loads scipy.

    return assess(run_id, plan, number, pass_ids, recheck_ids)


def _key(ctx: Context, name: str) -> str:
    return f"{name}, resume {ctx.run.resumes}" if ctx.run.resumes else name


def _exhausted(children: Sequence[ChildRun]) -> bool:
    return any(child.status == Status.EXHAUSTED for child in children)
