"""What a map's run page shows until its ranking is stored."""

from itertools import islice
from typing import Any

from runs.models import Run
from runs.service.provisional import provisional_results
from runs.service.result_table import map_plan
from runs.strategies.map_reduce.orderings import table_columns
from runs.strategies.map_reduce.plan import MapPlan
from runs.strategies.map_reduce.reduce import value_of
from runs.views.results import BARS_PER_CHART, bar_label

ROWS = 10


def provisional_context(run: Run) -> dict[str, Any]:
    plan = map_plan(run)
    so_far, columns = provisional_results(run, plan), table_columns(plan)
    return {
        "plan": plan,
        "covered": so_far.covered,
        "answers": len(so_far.ranked),
        "charts": [_chart(plan, name, counts) for name, counts in so_far.buckets.items() if counts],
        "columns": columns,
        "rows": [
            (row, [value_of(row, so_far.items, name) for name in columns], so_far.labels[row.item_id])
            for row in so_far.ranked[:ROWS]
        ],
    }


def _chart(plan: MapPlan, name: str, counts: dict[str, int]) -> dict[str, Any]:
    first = islice(counts.items(), BARS_PER_CHART)
    return {
        "name": name,
        "most": max(counts.values()),
        "first": [{"label": bar_label(plan, name, value), "count": count} for value, count in first],
        "more": max(len(counts) - BARS_PER_CHART, 0),
    }
