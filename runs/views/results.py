"""What a map's run page shows of its results: the charts and one page of the table."""

from dataclasses import dataclass
from typing import Any

from django.core.paginator import Paginator
from django.http import HttpRequest, QueryDict

from runs.forms.answer_fields import KEPT, AnswerField, typed
from runs.models import Run
from runs.refusal import BadInput, parse
from runs.service.exports import FORMATS
from runs.service.result_table import ResultRow, ResultTable, Selection
from runs.strategies.map_reduce.plan import MapPlan
from runs.strategies.map_reduce.reduce import STATUSES

ROWS_PER_PAGE = 20
BARS_PER_CHART = 8
VALUES_PER_CHART = 100
LONGEST_EDITED = 2000


@dataclass(frozen=True)
class Cell:
    name: str
    value: Any
    field: AnswerField | None  # None where the value cannot be corrected here.
    corrected: bool
    was: Any

    @property
    def text(self) -> str:
        return typed(self.value)


def selection_in(query: QueryDict) -> Selection:
    fields = {"where": query.getlist("where"), "q": query.get("q", ""), "sort": query.get("sort", "")}
    rows = query.get("rows")
    return parse(Selection, fields | {"status": rows if rows in STATUSES else None, "corrected": rows == "corrected"})


def results_context(request: HttpRequest, run: Run) -> dict[str, Any]:
    problem = ""
    try:
        table = ResultTable(run, selection_in(request.GET))
        len(table)
    except BadInput as refusal:
        table, problem = ResultTable(run), refusal.detail
    plan, selection = table.plan, table.selection
    page = Paginator(table, ROWS_PER_PAGE).get_page(request.GET.get("page"))
    fields = {field.name: field for field in AnswerField.all_in(plan.recipe.model_dump())}
    sorted_by = selection.sort.removeprefix("-")
    others = [name for name in table.item_columns if name not in table.columns]
    columns = table.columns + [sorted_by] * (sorted_by in others)
    costs = dict(Run.objects.filter(id__in=[row.run_id for row in page]).values_list("id", "cost"))
    return {
        "plan": plan,
        "problem": problem,
        "page": page,
        "selection": selection,
        "tabs": [*((status, run.output[status]) for status in STATUSES), ("corrected", len(table.corrections))],
        "charts": [_chart(table, name) for name in plan.reduce.buckets],
        "conditions": [(each.partition("=")[::2], _toggled(selection, each)) for each in selection.where],
        "headings": [_heading(selection, *names) for names in _headings(columns)],
        "other_columns": others,
        "rows": [
            (row, _cells(row, columns, fields), plan.bare_text(row.item), costs.get(row.run_id or "", 0))
            for row in page
        ],
        "formats": FORMATS,
        "is_filtered": len(table) < plan.total,
    }


def _headings(columns: list[str]) -> list[tuple[str, str]]:
    named = ((name, name) for name in columns)
    return [("Rank", ""), ("Item", "item_id"), *named, ("Text", "item_text"), ("Cost", "cost_usd")]


def _heading(selection: Selection, title: str, key: str) -> dict[str, Any]:
    direction = {key: "ascending", f"-{key}": "descending"}.get(selection.sort)
    return {"title": title, "direction": direction, "next": f"-{key}" if direction == "ascending" else key or None}


def _toggled(selection: Selection, condition: str) -> list[str]:
    """A second value of a column takes the place of the first."""
    others = [each for each in selection.where if each.partition("=")[0] != condition.partition("=")[0]]
    return others if condition in selection.where else [*others, condition]


def bar_label(plan: MapPlan, name: str, value: str) -> str:
    return typed(value == "true") if value and plan.recipe.choices.get(name) == [False, True] else value


def _chart(table: ResultTable, name: str) -> dict[str, Any]:
    counts, selection = table.counts(name), table.selection
    bars = [
        {
            "label": bar_label(table.plan, name, value),
            "count": count,
            "where": _toggled(selection, f"{name}={value}"),
            "chosen": f"{name}={value}" in selection.where,
        }
        for value, count in counts[:VALUES_PER_CHART]
    ]
    return {
        "name": name,
        "most": counts[0][1] if counts else 0,
        "first": bars[:BARS_PER_CHART],
        "others": bars[BARS_PER_CHART:],
        "more": len(counts[BARS_PER_CHART:]),
    }


def _cells(row: ResultRow, columns: list[str], fields: dict[str, AnswerField]) -> list[Cell]:
    cells = []
    for name in columns:
        field = fields.get(name)
        value = (row.fields or {}).get(name) if field else row.item.get(name)
        editable = field and field.kind != KEPT and len(typed(value)) <= LONGEST_EDITED
        cells.append(
            Cell(name, value, field if editable else None, name in row.corrected, (row.answered or {}).get(name))
        )
    return cells
