"""What a map has found before it ends: its own reduce, over few enough answers for a live page."""

from dataclasses import dataclass
from typing import Any

from runs.models import Dataset, Run, Status
from runs.strategies.map_reduce.plan import MapPlan
from runs.strategies.map_reduce.reduce import Answer, Columns, rank, summarise

MOST_ITEMS = 200
MOST_BYTES = 2_000_000


@dataclass(frozen=True)
class Provisional:
    covered: int  # It looks at this many items, the first to be handed out.
    ranked: list[Answer]
    buckets: dict[str, dict[str, int]]
    items: dict[str, Columns]
    labels: dict[str, str]


def provisional_results(run: Run, plan: MapPlan) -> Provisional:
    dataset = Dataset.objects.filter(id=plan.dataset).first() or Dataset()
    size = sum(total for total, _ in dataset.column_bytes.values())
    affordable = max(min(MOST_ITEMS, MOST_BYTES * plan.total // max(size, 1)), 1)
    covered = min(affordable, plan.total)
    done = _done_among_first(run, plan, covered)
    items = _columns(plan, [item_id for _, item_id, _, _ in done])
    answers = (Answer(item_id, "done", output["fields"], child_id=child_id) for child_id, item_id, output, _ in done)
    ranked = rank(items, answers, plan.reduce)
    labels = {item_id: label for _, item_id, _, label in done}
    return Provisional(covered, ranked, summarise(items, ranked, plan.reduce)["buckets"], items, labels)


def _done_among_first(run: Run, plan: MapPlan, count: int) -> list[tuple[Any, ...]]:
    """Parents are named by their ids, so that no other row of a long map is read."""
    done = Run.objects.filter(kind="item", status=Status.DONE).values_list("id", "item_id", "output", "label")
    if plan.pages == 1:
        return list(done.filter(parent_run=run, position__lte=count))
    whole, rest = divmod(count, plan.page_size)
    *pages, last = (f"{run.id}-{number}" for number in range(1, whole + 2))
    return [*done.filter(parent_run__in=pages), *done.filter(parent_run=last, position__lte=rest)]


def _columns(plan: MapPlan, item_ids: list[str]) -> dict[str, Columns]:
    """Items are read only if the reduce names one of their columns."""
    items: dict[str, Columns] = {item_id: {} for item_id in item_ids}
    if plan.reduced_columns:
        rows = plan.items().filter(item_id__in=item_ids).order_by().values_list("item_id", "fields")
        items.update((item_id, plan.for_reduce(fields)) for item_id, fields in rows)
    return items
