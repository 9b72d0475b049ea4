"""Feeds reduce from the stored children, and stores its ranking."""

from collections.abc import Iterator
from typing import Any

from django.db import connection

from runs.models import Item, Result, Run, Status
from runs.models.bulk import insert_rows
from runs.models.fields import to_json
from runs.models.run import subtree
from runs.strategies.map_reduce.plan import MapPlan
from runs.strategies.map_reduce.reduce import Answer, rank, summarise

COLUMNS = ("item_id", "child_id", "status", "fields", "reason", "worker")
REPLACE = "ON CONFLICT (run_id, rank) DO UPDATE SET " + ", ".join(f"{name} = excluded.{name}" for name in COLUMNS)


def store_results(map_id: str, plan: MapPlan, why_missing: str) -> dict[str, Any]:
    """Safe to repeat. Returns the map's output."""
    wanted = {key.removeprefix("-") for key in plan.reduce.sort + plan.reduce.buckets}
    items, row_ids = {}, {}
    rows = Item.objects.filter(dataset_id=plan.dataset).values_list("id", "item_id", "fields")
    for row_id, item_id, fields in rows.iterator():
        items[item_id] = {name: fields[name] for name in wanted & fields.keys()}
        row_ids[item_id] = row_id
    ranked = rank(items, _answers(map_id), plan.reduce, why_missing)
    results = (
        {
            "run_id": map_id,
            "rank": place,
            "item_id": row_ids[row.item_id],
            "child_id": row.child_id,
            "status": row.status,
            "fields": None if row.fields is None else to_json(row.fields),
            "reason": row.reason,
            "worker": plan.recipe.worker,
        }
        for place, row in enumerate(ranked, 1)
    )
    with connection.cursor() as cursor:
        insert_rows(cursor, Result, results, REPLACE)
    return summarise(items, ranked, plan.reduce)


def _answers(map_id: str) -> Iterator[Answer]:
    children = Run.objects.filter(subtree(map_id), kind="item").values_list(
        "id", "item_id", "status", "output", "reason"
    )
    for child_id, item_id, status, output, reason in children.iterator():
        if status == Status.DONE and output:
            yield Answer(item_id or "", "done", output["fields"], child_id=child_id)
        else:
            yield Answer(item_id or "", "dropped" if output else "missing", reason=reason, child_id=child_id)
