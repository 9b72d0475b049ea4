"""Groups a ranking by each column of the results table, once, when it is made."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from typing import Any, NamedTuple

from runs.models import Ordering, Run
from runs.sources.datasets import as_text
from runs.sources.notations import Sizes, read_sizes
from runs.strategies.map_reduce.plan import MapPlan
from runs.strategies.map_reduce.reduce import Answer, Columns, sort_key, value_of

# With a space before them, as no column has one.
ITEM_ID, STATUS, COST = " id", " status", " cost"
VALUE_LENGTH = 100
QUICK_TO_READ = 10_000  # Up to so many rows, the table can group the costs when it is first asked to.
AS_WRITTEN = Sizes({})


class Groups(NamedTuple):
    values: list[str]
    ranks: list[list[int] | int]


def table_columns(plan: MapPlan) -> list[str]:
    """The result's fields, then the item's columns that the recipe ranks or counts by."""
    ranked_by = [key.removeprefix("-") for key in plan.reduce.sort]
    return list(dict.fromkeys([*plan.recipe.field_names, *ranked_by, *plan.reduce.buckets]))


def group_names(value: Any) -> list[str]:
    """A list belongs to the group of each of its parts."""
    if isinstance(value, list):
        return list(dict.fromkeys(as_text(part)[:VALUE_LENGTH] for part in value)) or [""]
    return [as_text(value)[:VALUE_LENGTH]]


def fixed_sizes(plan: MapPlan, column: str) -> Sizes | None:
    """A field's order comes from the recipe alone, so that a correction can find its place in it."""
    if column in plan.recipe.choices or column in plan.reduce.order:
        return plan.reduce.sizes(column, plan.recipe.choices.get(column, []))
    return None


def ascending(name: str, sizes: Sizes) -> tuple[Any, ...]:
    return name == "", *sort_key(sizes.of_text.get(name, name.casefold())), name


def grouped(values: Iterable[tuple[int, Any]], sizes: Sizes | None = None) -> Groups:
    """From each rank's value, in order of rank. Without `sizes`, the values decide their notation."""
    groups: dict[str, list[int]] = defaultdict(list)
    for rank, value in values:
        for name in group_names(value):
            groups[name].append(rank)
    names = sorted(groups, key=partial(ascending, sizes=sizes or read_sizes(groups)))
    # Reading 100,000 lists of one rank each would keep the garbage collector busy for longer than a page may take.
    return Groups(names, [group if len(group := groups[name]) > 1 else group[0] for name in names])


def orderings(map_id: str, plan: MapPlan, items: Mapping[str, Columns], ranked: list[Answer]) -> Iterator[Ordering]:
    """Only rows that are done have a place under a field or a column."""

    def ordering(column: str, values: Iterable[tuple[int, Any]], sizes: Sizes | None = None) -> Ordering:
        return Ordering(run_id=map_id, column=column, **grouped(values, sizes)._asdict())

    yield ordering(STATUS, enumerate((row.status for row in ranked), 1))
    yield ordering(ITEM_ID, enumerate((row.item_id for row in ranked), 1), AS_WRITTEN)
    for name in table_columns(plan):
        values = ((rank, value_of(row, items, name)) for rank, row in enumerate(ranked, 1) if row.status == "done")
        yield ordering(name, values, fixed_sizes(plan, name))
    if len(ranked) > QUICK_TO_READ:
        run = Run.objects.only("resumes", "cost").get(id=map_id)
        yield Ordering(run_id=map_id, column=cost_key(run), **by_cost(run)._asdict())


def cost_key(run: Run) -> str:
    """A call that was out when its job stopped still adds to an item's cost. The map's total then changes too."""
    return f" {run.resumes} {COST} {run.cost}"


def by_cost(run: Run) -> Groups:
    return grouped(run.results.values_list("rank", "child__cost").iterator())


def load_groups(map_id: str, column: str) -> Groups | None:
    stored = Ordering.objects.filter(run_id=map_id, column=column).values_list("values", "ranks").first()
    return None if stored is None else Groups(*stored)


def forget_other_orderings(map_id: str, plan: MapPlan) -> None:
    """The table adds one when someone sorts by another column, and a new ranking makes it wrong."""
    Ordering.objects.filter(run_id=map_id).exclude(column__in=[STATUS, ITEM_ID, *table_columns(plan)]).delete()
