"""A few repeats cannot tell a broken item from an unlucky one, so such an item alone is tried again, many times."""

from dataclasses import replace
from functools import partial

from evals.plans import EvalPlan
from evals.scoring.report import RECHECK_TRIES
from evals.store import rechecks
from runs.engine.children import Child
from runs.engine.context import Context
from runs.engine.outcomes import Outcome
from runs.engine.programs import program
from runs.models import Status

AT_ONCE = 5


async def recheck_each(ctx: Context, number: int, suspects: dict[str, str]) -> list[str]:
    """`suspects` has, by item, one of its runs that failed. Returns the ids of the rechecks."""
    wanted = (
        Child(f"recheck {number} {run_id}", "recheck", "Broken, or unlucky?", {"again": run_id}, item_id)
        for item_id, run_id in suspects.items()
    )
    return [child.id for child in await ctx.wait(await ctx.spawn(wanted, window=AT_ONCE))]


@program("recheck")
async def run_recheck(ctx: Context) -> Outcome:
    plan = await ctx.plan(ctx.run.root_id, EvalPlan)
    again = await ctx.read(lambda: rechecks.copy_of(ctx.run.spec["again"]))
    for tries in range(1, RECHECK_TRIES + 1):
        [child] = await ctx.wait(await ctx.spawn([replace(again, key=f"try {tries}")]))
        if child.status == Status.EXHAUSTED:
            return Outcome(None, child.status, child.reason)
        mark = await ctx.step(f"mark {tries}", partial(rechecks.mark, plan, child.id), kind="score")
        if mark != "wrong":
            break
    return Outcome({"tries": tries, "last": mark})
