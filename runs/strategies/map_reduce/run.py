"""Map-reduce: one worker for each item, in pages when the list is long, then one ranking."""

import contextlib
from collections.abc import Sequence
from functools import partial
from typing import Any

from runs.engine.children import ChildRun
from runs.engine.context import Context
from runs.engine.outcomes import CallFailed, Outcome, OutOfMoney
from runs.engine.programs import program
from runs.llm.prompt import user
from runs.models import Run, Status
from runs.strategies.map_reduce.cascade import draw
from runs.strategies.map_reduce.fan_out import Guesses, map_items, map_pages
from runs.strategies.map_reduce.plan import MapPlan
from runs.strategies.map_reduce.results import store_results
from runs.strategies.map_reduce.workers import WARM_UP_MESSAGE, answer, classify


def results_so_far(run: Run) -> dict[str, Any]:
    return store_results(run.id, run.resumes, MapPlan.model_validate(run.spec), run.reason)


@program("map", salvage=results_so_far)
async def run_map(ctx: Context) -> Outcome:
    plan = await ctx.plan(ctx.run.id, MapPlan)
    if plan.warm_up:
        await _warm_cache(ctx, plan)
    status, reason = _ending(await _map(ctx, plan))
    reduce = partial(store_results, ctx.run.id, ctx.run.resumes, plan, reason)
    output = await ctx.step(_once_a_resume(ctx, "reduce"), reduce, "reduce")
    if status == Status.DONE and output["missing"] == plan.total:
        status = Status.FAILED
    lacking = [f"{output[part]:,} {part}" for part in ("dropped", "missing") if output[part]]
    if lacking:
        reason = f"{output['done']:,} of {plan.total:,} items done, {' and '.join(lacking)}. {reason}".strip()
    return Outcome(output, status, reason, partial=bool(lacking))


@program("page")
async def run_page(ctx: Context) -> Outcome:
    page = ctx.run.spec
    children = await map_items(ctx, page["map"], page["positions"], page["guesses"])
    status, reason = _ending(children)
    return Outcome(None, status, reason, partial=any(child.status != Status.DONE for child in children))


@program("item")
async def run_item(ctx: Context) -> Outcome:
    return await answer(ctx, await ctx.plan(ctx.run.spec["map"], MapPlan), ctx.run.spec)


async def _map(ctx: Context, plan: MapPlan) -> Sequence[ChildRun]:
    sample: list[int] = []
    sampled: Sequence[ChildRun] = []
    guesses: Guesses = {}
    if plan.recipe.classifies_locally and plan.sample < plan.total:
        if plan.sample:
            sample = await ctx.step("sample", lambda: draw(plan.bare_texts(), plan.sample, "sample"))
            sampled = await map_pages(ctx, plan, sample, {})
            if _ending(sampled)[0] == Status.EXHAUSTED:
                return sampled
        guesses = await classify(ctx, plan, sample)
    rest = sorted(set(range(plan.total)) - set(sample))
    if plan.pages == 1:
        return await map_items(ctx, ctx.run.id, rest, guesses)
    return [*sampled, *await map_pages(ctx, plan, rest, guesses, after=len(sampled))]


async def _warm_cache(ctx: Context, plan: MapPlan) -> None:
    """Calls that start together would each pay to write the shared prefix. The map can go on without this one."""
    with contextlib.suppress(CallFailed, OutOfMoney):
        await ctx.call(_once_a_resume(ctx, "warm-up"), plan.warm_up_prompt, [user(WARM_UP_MESSAGE)])


def _once_a_resume(ctx: Context, key: str) -> str:
    return f"{key} {ctx.run.resumes + 1}" if ctx.run.resumes else key


def _ending(children: Sequence[ChildRun]) -> tuple[str, str]:
    """The status that these children give their parent, and the first reason among them."""
    for child in children:
        if child.status == Status.EXHAUSTED:
            return Status.EXHAUSTED, child.reason
    return Status.DONE, next((child.reason for child in children if child.reason), "")
