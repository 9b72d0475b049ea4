"""Groups a ranking by each column of the results table, once, when it is made."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

from runs.models import Ordering
from runs.sources.datasets import as_text
from runs.strategies.map_reduce.plan import MapPlan
from runs.strategies.map_reduce.reduce import Answer, Columns, sort_key, value_of

# With a space before them, as no column has one.
ITEM_ID, STATUS = " id", " status"
VALUE_LENGTH = 100


def table_columns(plan: MapPlan) -> list[str]:
    """The result's fields, then the item's columns that the recipe ranks or counts by."""
    ranked_by = [key.removeprefix("-") for key in plan.reduce.sort]
    return list(dict.fromkeys([*plan.recipe.field_names, *ranked_by, *plan.reduce.buckets]))


def group_names(value: Any) -> list[str]:
    """A list belongs to the group of each of its parts."""
    if isinstance(value, list):
        return list(dict.fromkeys(as_text(part)[:VALUE_LENGTH] for part in value)) or [""]
    return [as_text(value)[:VALUE_LENGTH]]


def ascending(name: str) -> tuple[Any, ...]:
    return name == "", *sort_key(name.casefold()), name


def store_orderings(map_id: str, plan: MapPlan, items: Mapping[str, Columns], ranked: list[Answer]) -> None:
    """Safe to repeat. Only rows that are done have a place under a field or a column."""
    rows = list(enumerate(ranked, 1))
    _store(map_id, STATUS, ((rank, row.status) for rank, row in rows))
    _store(map_id, ITEM_ID, ((rank, row.item_id) for rank, row in rows))
    for name in table_columns(plan):
        _store(map_id, name, ((rank, value_of(row, items, name)) for rank, row in rows if row.status == "done"))


def _store(map_id: str, column: str, values: Iterable[tuple[int, Any]]) -> None:
    groups: dict[str, list[int]] = defaultdict(list)
    for rank, value in values:
        for name in group_names(value):
            groups[name].append(rank)
    names = sorted(groups, key=ascending)
    # Reading 100,000 lists of one rank each would keep the garbage collector busy for longer than a page may take.
    ranks = [group if len(group := groups[name]) > 1 else group[0] for name in names]
    ordering = Ordering(run_id=map_id, column=column, values=names, ranks=ranks)
    Ordering.objects.bulk_create(
        [ordering], update_conflicts=True, unique_fields=["run", "column"], update_fields=["values", "ranks"]
    )
