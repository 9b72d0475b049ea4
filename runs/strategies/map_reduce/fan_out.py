"""A map's children: pages, and under them one worker for each item."""

import hashlib
from collections.abc import Sequence

from runs.engine.children import Child, ChildRun
from runs.engine.context import Context
from runs.models import Result
from runs.strategies.map_reduce.cascade import Guess
from runs.strategies.map_reduce.plan import MapPlan
from runs.strategies.map_reduce.reuse import find_originals, reusable_by, reuse_key
from runs.strategies.map_reduce.workers import Task, free_answer

Guesses = dict[str, Guess]  # By position.
LABEL_LENGTH = 80
BATCHED_AT_ONCE = 1000


def child_key(parent_id: str, item_id: str) -> str:
    return hashlib.blake2b(f"{parent_id}\n{item_id}".encode(), digest_size=10).hexdigest()


async def map_pages(
    ctx: Context, plan: MapPlan, positions: list[int], guesses: Guesses, after: int = 0
) -> Sequence[ChildRun]:
    pages = []
    for number, start in enumerate(range(0, len(positions), plan.page_size), after + 1):
        own = positions[start : start + plan.page_size]
        spec = {
            "map": ctx.run.id,
            "positions": own,
            "guesses": {at: guesses[at] for at in map(str, own) if at in guesses},
        }
        pages.append(Child(f"page {number}", "page", f"Page {number} of {plan.pages}", spec))
    if plan.one_at_a_time:
        return await ctx.wait(await ctx.spawn(pages, window=1))
    if not (plan.model and plan.model.batched):
        return await ctx.wait(await ctx.spawn(pages, calls_each=plan.page_size))
    # Every item must be open to join the batch. They start in turns, so that other jobs get through the queue.
    spawned: list[ChildRun] = []
    step = -(-BATCHED_AT_ONCE // plan.page_size)
    for start in range(0, len(pages), step):
        if start and spawned[-1].is_active:
            await ctx.let_children_start()
        spawned += await ctx.spawn(pages[start : start + step])
    return await ctx.wait(spawned)


async def map_items(ctx: Context, map_id: str, positions: list[int], guesses: Guesses) -> Sequence[ChildRun]:
    plan = await ctx.plan(map_id, MapPlan)
    # The replay that follows an ordinary wait has every child already, and need not read the items again.
    if ctx.children and not ctx.run.resumes:
        return await ctx.wait(ctx.children)
    workers = await ctx.read(lambda: _workers(ctx.run.id, map_id, plan, positions, guesses))
    return await ctx.wait(await ctx.spawn(workers, window=1 if plan.one_at_a_time else 0, here=True))


def _workers(parent_id: str, map_id: str, plan: MapPlan, positions: list[int], guesses: Guesses) -> list[Child]:
    tasks: dict[str, Task] = {}
    for position, item_id, fields in (
        plan.items().filter(position__in=positions).values_list("position", "item_id", "fields")
    ):
        tasks[item_id] = Task(map=map_id, text=plan.item_text(fields))
        if guess := guesses.get(str(position)):
            tasks[item_id]["guess"] = guess
    keys = {item_id: reuse_key(plan.digest, task["text"]) for item_id, task in tasks.items() if plan.reuse}
    originals = find_originals(reusable_by(map_id, Result.objects.all()), list(keys.values())) if keys else {}
    workers = []
    for item_id, task in tasks.items():
        text, key = task["text"], child_key(parent_id, item_id)
        answered = free_answer(plan, text, originals.get(keys.get(item_id, "")), task.get("guess"))
        workers.append(Child(key, "item", _label(text), task, item_id, role="worker", answered=answered))
    return workers


def _label(text: str) -> str:
    words = " ".join(text[: 2 * LABEL_LENGTH].split())
    return words if len(words) <= LABEL_LENGTH else words[: LABEL_LENGTH - 1] + "…"
