"""Map-reduce: one worker for each item, in pages when the list is long, then one ranking."""

import hashlib
from collections.abc import Sequence
from typing import Any

from runs.engine.children import Child, ChildRun
from runs.engine.context import Context
from runs.engine.outcomes import Outcome
from runs.engine.programs import program
from runs.models import Item, Run, Status
from runs.strategies.map_reduce.plan import MapPlan
from runs.strategies.map_reduce.results import store_results
from runs.strategies.map_reduce.workers import WORKERS

LABEL_LENGTH = 80


def results_so_far(run: Run) -> dict[str, Any]:
    return store_results(run.id, MapPlan.model_validate(run.spec), run.reason)


@program("map", salvage=results_so_far)
async def run_map(ctx: Context) -> Outcome:
    plan = await ctx.plan(ctx.run.id, MapPlan)
    if plan.pages == 1:
        children = await _map_items(ctx, ctx.run.id, 0)
    else:
        # Enough pages to fill every call slot twice, and one more that is on its way through the queue.
        window = 1 if plan.one_at_a_time else -(-2 * ctx.call_slots // plan.page_size) + 1
        children = await ctx.wait(await ctx.spawn(_pages(ctx.run.id, plan), window=window))
    status, reason = _ending(children)
    key = f"reduce {ctx.run.resumes + 1}" if ctx.run.resumes else "reduce"
    output = await ctx.step(key, lambda: store_results(ctx.run.id, plan, reason), kind="reduce")
    if status == Status.DONE and output["missing"] == plan.total:
        status = Status.FAILED
    lacking = [f"{output[part]:,} {part}" for part in ("dropped", "missing") if output[part]]
    if lacking:
        reason = f"{output['done']:,} of {plan.total:,} items done, {' and '.join(lacking)}. {reason}".strip()
    return Outcome(output, status, reason, partial=bool(lacking))


@program("page")
async def run_page(ctx: Context) -> Outcome:
    children = await _map_items(ctx, ctx.run.spec["map"], ctx.run.spec["start"])
    status, reason = _ending(children)
    return Outcome(None, status, reason, partial=any(child.status != Status.DONE for child in children))


@program("item")
async def run_item(ctx: Context) -> Outcome:
    plan = await ctx.plan(ctx.run.spec["map"], MapPlan)
    return await WORKERS[plan.recipe.worker](ctx, plan, ctx.run.spec["text"])


def child_key(parent_id: str, item_id: str) -> str:
    return hashlib.blake2b(f"{parent_id}\n{item_id}".encode(), digest_size=10).hexdigest()


def _pages(map_id: str, plan: MapPlan) -> list[Child]:
    return [
        Child(f"page {number}", "page", f"Page {number} of {plan.pages}", {"map": map_id, "start": start})
        for number, start in enumerate(range(0, plan.total, plan.page_size), 1)
    ]


async def _map_items(ctx: Context, map_id: str, start: int) -> Sequence[ChildRun]:
    plan = await ctx.plan(map_id, MapPlan)

    def workers() -> list[Child]:
        items = Item.objects.filter(dataset_id=plan.dataset, position__range=(start, start + plan.page_size - 1))
        texts = ((item_id, plan.item_text(fields)) for item_id, fields in items.values_list("item_id", "fields"))
        return [
            Child(
                child_key(ctx.run.id, item_id),
                "item",
                _label(text),
                {"map": map_id, "text": text},
                item_id,
                role="worker",
            )
            for item_id, text in texts
        ]

    # The replay that follows an ordinary wait has every child already, and need not read the items again.
    spawned = ctx.children and not ctx.run.resumes
    window = 1 if plan.one_at_a_time else 0
    return await ctx.wait(ctx.children if spawned else await ctx.spawn(await ctx.read(workers), window=window))


def _label(text: str) -> str:
    return " ".join(text[: 2 * LABEL_LENGTH].split())[:LABEL_LENGTH]


def _ending(children: Sequence[ChildRun]) -> tuple[str, str]:
    """The status that these children give their parent, and the first reason among them."""
    for child in children:
        if child.status == Status.EXHAUSTED:
            return Status.EXHAUSTED, child.reason
    return Status.DONE, next((child.reason for child in children if child.reason), "")
