"""A map's results, sorted, filtered and corrected, for the page, the API and exports."""

from bisect import bisect_left, insort
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any, Literal

from pydantic import BaseModel, Field

from runs.models import Correction, Dataset, Item, Ordering, Result, Run
from runs.models.bulk import numbers_in
from runs.models.fields import to_json
from runs.refusal import BadInput
from runs.sources.datasets import as_text, find_column
from runs.sources.notations import Sizes
from runs.strategies.map_reduce.orderings import (
    AS_WRITTEN,
    COST,
    ITEM_ID,
    STATUS,
    VALUE_LENGTH,
    Groups,
    ascending,
    by_cost,
    cost_key,
    fixed_sizes,
    group_names,
    grouped,
    load_groups,
    table_columns,
)
from runs.strategies.map_reduce.plan import MapPlan

ItemStatus = Literal["done", "dropped", "missing"]
ROWS_AT_ONCE = 1000
TEXT = " text"
BUILT_IN = {"item_id": ITEM_ID, "item_text": TEXT, "cost_usd": COST}


class Selection(BaseModel):
    status: ItemStatus | None = None
    corrected: bool = False
    where: list[str] = Field([], max_length=10, description="`field=value`. All must hold.")
    q: str = Field("", max_length=200, description="Text that the item contains.")
    sort: str = Field("", description="A field, a column, `item_id`, `item_text`, `cost_usd` or `rank`. `-` reverses.")


@dataclass(frozen=True, slots=True)
class ResultRow:
    rank: int
    item_id: str
    status: str
    reason: str
    worker: str
    run_id: str | None
    item: dict[str, Any]
    answered: dict[str, Any] | None
    corrected: dict[str, Any]
    use: str

    @property
    def fields(self) -> dict[str, Any] | None:
        return (self.answered or {}) | self.corrected if self.corrected else self.answered


def map_plan(run: Run) -> MapPlan:
    if run.kind != "map":
        raise BadInput(f"Run {run.id} is not a map, so it has no table of results.")
    return MapPlan.model_validate(run.spec)


class ResultTable(Sequence[ResultRow]):
    """Only the rows that are asked for are read, so a page of it costs the same at any depth."""

    def __init__(self, run: Run, selection: Selection | None = None) -> None:
        self.run = run
        self.plan = map_plan(run)
        self.columns = table_columns(self.plan)
        self.selection = selection or Selection()
        self._groups: dict[str, Groups] = {}

    def __len__(self) -> int:
        return len(self.ranks)

    def __getitem__(self, index: Any) -> Any:
        return self._rows(self.ranks[index]) if isinstance(index, slice) else self._rows([self.ranks[index]])[0]

    def __iter__(self) -> Iterator[ResultRow]:
        for start in range(0, len(self), ROWS_AT_ONCE):
            yield from self[start : start + ROWS_AT_ONCE]

    @cached_property
    def ranks(self) -> Sequence[int]:
        if not self.run.output:
            return []
        order = self._order()
        if not (filters := list(self._filters())):
            return order
        chosen = set(filters[0]).intersection(*filters[1:])
        return list(filter(chosen.__contains__, order)) if self.selection.sort else sorted(chosen)

    @cached_property
    def corrections(self) -> dict[int, Correction]:
        """By the item's row id."""
        return {correction.item_id: correction for correction in self.run.corrections.all()}

    @cached_property
    def item_columns(self) -> list[str]:
        return Dataset.objects.filter(id=self.plan.dataset).values_list("columns", flat=True).first() or []

    def counts(self, column: str) -> list[tuple[str, int]]:
        """Corrections included, commonest first."""
        values, ranks = self._grouped(column)
        counts = [(value, len(_members(group))) for value, group in zip(values, ranks, strict=True) if group]
        return sorted(counts, key=lambda pair: -pair[1])

    def _order(self) -> Sequence[int]:
        every = range(1, self.plan.total + 1)
        name, downwards = self.selection.sort.removeprefix("-"), self.selection.sort.startswith("-")
        if name == "" or (name == "rank" and name not in self.columns):
            return every[::-1] if downwards else every
        if (column := self._column(name)) == TEXT:
            # Kept without the texts, which would take longer to read than all the rest of the page.
            groups = self._kept(f" {self.run.resumes} by{TEXT}", lambda: _unnamed(self._by_item_column(TEXT))).ranks
        else:
            groups = _unnamed(self._grouped(column)).ranks
        # Rows with no value come last in either direction.
        valued = chain.from_iterable(map(_members, reversed(groups) if downwards else groups))
        return list(dict.fromkeys(chain(valued, every)))

    def _filters(self) -> Iterator[Sequence[int]]:
        selection = self.selection
        if selection.status:
            yield self._ranks_with(STATUS, selection.status)
        if selection.corrected:
            yield [rank for rank, _, _ in self._corrected_rows]
        for condition in selection.where:
            name, _, value = condition.partition("=")
            yield self._ranks_with(self._column(name), value)
        if text := selection.q.strip():
            yield self._ranks_containing(text)

    def _ranks_with(self, column: str, value: str) -> list[int]:
        values, ranks = self._grouped(column)
        return _members(ranks[values.index(value[:VALUE_LENGTH])]) if value[:VALUE_LENGTH] in values else []

    def _ranks_containing(self, text: str) -> list[int]:
        results, needle = self.run.results.order_by(), text.casefold()
        if text.isascii():  # SQLite ignores the case of no other letters.
            items = Item.objects.filter(dataset_id=self.plan.dataset, fields__icontains=to_json(text)[1:-1])
            results = results.filter(item__in=items.values("id"))
            # Items are stored as JSON, so a match may be a column's name. Only then must the values be read.
            if not any(needle in name.casefold() for name in self.item_columns):
                return numbers_in(results, "rank")
        return [
            rank
            for rank, fields in results.values_list("rank", "item__fields").iterator()
            if any(needle in as_text(value).casefold() for value in fields.values())
        ]

    def _column(self, name: str) -> str:
        if name in self.columns:
            return name
        if column := BUILT_IN.get(name) or find_column(name, self.columns + self.item_columns):
            return column
        names = list(dict.fromkeys([*BUILT_IN, *self.columns, *self.item_columns]))
        raise BadInput(f"Results are sorted and filtered by {', '.join(names[:40])}; not by “{name}”.")

    def _grouped(self, column: str) -> Groups:
        if column not in self._groups:
            is_stored = column in (STATUS, ITEM_ID, *self.columns)
            self._groups[column] = self._stored_groups(column) if is_stored else self._other_groups(column)
        return self._groups[column]

    def _stored_groups(self, column: str) -> Groups:
        groups = load_groups(self.run.id, column) or Groups([], [])
        sizes = fixed_sizes(self.plan, column) or AS_WRITTEN
        for rank, answered, corrected in self._corrected_rows:
            if column in corrected:
                old = None if answered is None else [answered.get(column)]
                _move(groups, sizes, rank, old, corrected[column])
        return groups

    def _other_groups(self, column: str) -> Groups:
        if column == COST:
            return self._kept(cost_key(self.run), lambda: by_cost(self.run))
        return self._kept(f" {self.run.resumes} {column}", lambda: self._by_item_column(column))

    def _kept(self, key: str, group: Callable[[], Groups]) -> Groups:
        """Every item is read the first time, and the grouping kept."""
        if (groups := load_groups(self.run.id, key)) is None:
            groups = group()
            if not self.run.is_active:
                ordering = Ordering(run=self.run, column=key, **groups._asdict())
                Ordering.objects.bulk_create([ordering], ignore_conflicts=True)
        return groups

    def _by_item_column(self, column: str) -> Groups:
        items = self.run.results.values_list("rank", "item__fields").iterator()
        values = ((rank, self.plan.bare_text(item) if column == TEXT else item.get(column)) for rank, item in items)
        return grouped(values, fixed_sizes(self.plan, column))

    @cached_property
    def _corrected_rows(self) -> list[tuple[int, dict[str, Any] | None, dict[str, Any]]]:
        rows = self.run.results.filter(item__in=self.run.corrections.values("item")).order_by()
        return [
            (result.rank, result.fields, self.corrections[result.item_id].fields)
            for result in rows
            if result.item_id in self.corrections
        ]

    def _rows(self, ranks: Sequence[int]) -> list[ResultRow]:
        names = ("rank", "item__item_id", "status", "reason", "worker", "child", "item__fields", "fields", "item")
        rows = {}
        for *stored, item in Result.objects.filter(run=self.run, rank__in=list(ranks)).order_by().values_list(*names):
            correction = self.corrections.get(item)
            changes = (correction.fields, correction.use) if correction else ({}, "")
            rows[stored[0]] = ResultRow(*stored, *changes)
        return [rows[rank] for rank in ranks]


def _unnamed(groups: Groups) -> Groups:
    """The groups that have a value, in order."""
    return Groups([], groups.ranks[: len(groups.ranks) - (groups.values[-1:] == [""])])


def _move(groups: Groups, sizes: Sizes, rank: int, old: list[Any] | None, new: Any) -> None:
    """`old` holds the answer's value, or is None if there was no answer."""
    for name in group_names(old[0]) if old else []:
        ranks = _group(groups, sizes, name)
        place = bisect_left(ranks, rank)
        if ranks[place : place + 1] == [rank]:
            del ranks[place]
    for name in group_names(new):
        insort(_group(groups, sizes, name), rank)


def _group(groups: Groups, sizes: Sizes, name: str) -> list[int]:
    place = bisect_left(groups.values, ascending(name, sizes), key=lambda value: ascending(value, sizes))
    if groups.values[place : place + 1] != [name]:
        groups.values.insert(place, name)
        groups.ranks.insert(place, [])
    members = groups.ranks[place] = _members(groups.ranks[place])
    return members


def _members(group: list[int] | int) -> list[int]:
    return [group] if isinstance(group, int) else group
