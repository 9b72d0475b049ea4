"""Feeds reduce from the stored children, and stores its ranking."""

from typing import Any

from django.db import connection

from runs.models import Result, Run, Span, Status
from runs.models.bulk import insert_rows
from runs.models.fields import to_json
from runs.models.run import subtree
from runs.strategies.map_reduce.carried import carry_corrections
from runs.strategies.map_reduce.forecast import message_bytes
from runs.strategies.map_reduce.orderings import store_orderings
from runs.strategies.map_reduce.plan import MapPlan
from runs.strategies.map_reduce.reduce import Answer, rank, summarise
from runs.strategies.map_reduce.reuse import copy_key, reuse_key
from runs.strategies.map_reduce.tally import Tally
from runs.strategies.map_reduce.workers import CALIBRATION

COLUMNS = ("item_id", "child_id", "status", "fields", "reason", "worker", "reuse_key", "plain_cost")
REPLACE = "ON CONFLICT (run_id, rank) DO UPDATE SET " + ", ".join(f"{name} = excluded.{name}" for name in COLUMNS)
Answered = tuple[Answer, dict[str, Any]]  # With the output of the item's run.


def store_results(map_id: str, plan: MapPlan, why_missing: str) -> dict[str, Any]:
    """Safe to repeat. Returns the map's output."""
    wanted = {key.removeprefix("-") for key in plan.reduce.sort + plan.reduce.buckets}
    children = _children(map_id)
    tally = Tally(map_id, plan)
    items, row_ids, origins = {}, {}, {}
    for row_id, item_id, fields in plan.items().values_list("id", "item_id", "fields").iterator():
        items[item_id] = {name: fields[name] for name in wanted & fields.keys()}
        row_ids[item_id] = row_id
        origins[item_id] = _origin(plan, tally, children.get(item_id), plan.item_text(fields))
    ranked = rank(items, (answer for answer, _ in children.values()), plan.reduce, why_missing)
    results = (
        {
            "run_id": map_id,
            "rank": place,
            "item_id": row_ids[row.item_id],
            "child_id": row.child_id,
            "status": row.status,
            "fields": None if row.fields is None else to_json(row.fields),
            "reason": row.reason,
            **origins[row.item_id],
        }
        for place, row in enumerate(ranked, 1)
    )
    with connection.cursor() as cursor:
        insert_rows(cursor, Result, results, REPLACE)
    store_orderings(map_id, plan, items, ranked)
    if plan.reuse:
        carry_corrections(map_id, plan)
    output = summarise(items, ranked, plan.reduce)
    if savings := tally.store():
        output["savings"] = savings
    if plan.recipe.worker == "cascade" and (report := _cascade_report(map_id, tally)):
        output["cascade"] = report
    return output


def _children(map_id: str) -> dict[str, Answered]:
    rows = Run.objects.filter(subtree(map_id), kind="item").values_list("id", "item_id", "status", "output", "reason")
    children = {}
    for child_id, item_id, status, output, reason in rows.iterator():
        if status == Status.DONE and output:
            answer = Answer(item_id or "", "done", output["fields"], child_id=child_id)
        else:
            answer = Answer(item_id or "", "dropped" if output else "missing", reason=reason, child_id=child_id)
        children[answer.item_id] = answer, output or {}
    return children


def _origin(plan: MapPlan, tally: Tally, child: Answered | None, text: str) -> dict[str, Any]:
    """Who answered an item, and what a later run needs to reuse the answer."""
    answer, output = child or (None, {})
    worker = output.get("worker", "model" if plan.model else plan.recipe.worker)
    key = copy_key if worker == "reused" else reuse_key
    return {
        "worker": worker,
        "reuse_key": key(plan.digest, text) if plan.model and answer and answer.status == "done" else None,
        "plain_cost": tally.add(answer.child_id or "", output, message_bytes(text)) if answer else None,
    }


def _cascade_report(map_id: str, tally: Tally) -> dict[str, Any] | None:
    calibration = Span.objects.filter(run_id=map_id, key=CALIBRATION).values_list("reply", flat=True).first()
    return calibration and calibration | {"audited": tally.audits.total(), "agreed": tally.audits[True]}
