"""Feeds reduce from the stored children, and stores its ranking."""

from typing import Any, NamedTuple

from runs.engine.control import unless_resumed
from runs.models import Ordering, Result, Run, Span, Status
from runs.models.bulk import Row, insert_rows
from runs.models.fields import to_json
from runs.models.run import subtree
from runs.strategies.map_reduce.carried import carry_corrections
from runs.strategies.map_reduce.forecast import message_bytes
from runs.strategies.map_reduce.orderings import forget_other_orderings, orderings
from runs.strategies.map_reduce.plan import MapPlan
from runs.strategies.map_reduce.reduce import Answer, rank, summarise
from runs.strategies.map_reduce.reuse import copy_key, reuse_key
from runs.strategies.map_reduce.tally import Tally
from runs.strategies.map_reduce.workers import CALIBRATION

COLUMNS = ("item_id", "child_id", "status", "fields", "reason", "worker", "reuse_key", "plain_cost")
REPLACE = "ON CONFLICT (run_id, rank) DO UPDATE SET " + ", ".join(f"{name} = excluded.{name}" for name in COLUMNS)
ROWS_AT_ONCE = 2000
PLAIN: dict[str, Any] = {}
Answered = tuple[Answer, dict[str, Any]]  # With the rest of the output of the item's run.


class Origin(NamedTuple):
    """An item's row, who answered it, and what a later run needs to reuse the answer."""

    item_id: int
    worker: str
    reuse_key: str | None
    plain_cost: int | None


def store_results(map_id: str, resumes: int, plan: MapPlan, why_missing: str) -> dict[str, Any]:
    """Safe to repeat. Returns the map's output."""
    children = _children(map_id)
    tally = Tally(map_id, plan)
    items, origins = {}, {}
    for row_id, item_id, fields in plan.items().values_list("id", "item_id", "fields").iterator():
        items[item_id] = plan.for_reduce(fields)
        origins[item_id] = _origin(row_id, plan, tally, children.get(item_id), plan.item_text(fields))
    ranked = rank(items, (answer for answer, _ in children.values()), plan.reduce, why_missing)
    del children
    for start in range(0, len(ranked), ROWS_AT_ONCE):
        places = enumerate(ranked[start : start + ROWS_AT_ONCE], start + 1)
        rows = [_result(map_id, place, row, origins[row.item_id]) for place, row in places]
        with unless_resumed(map_id, resumes) as tx:
            insert_rows(tx.cursor, Result, rows, REPLACE)
    del origins
    forget_other_orderings(map_id, plan)
    for ordering in orderings(map_id, plan, items, ranked):
        with unless_resumed(map_id, resumes):
            Ordering.objects.bulk_create(
                [ordering], update_conflicts=True, unique_fields=["run", "column"], update_fields=["values", "ranks"]
            )
    if plan.reuse:
        carry_corrections(map_id, plan)
    output = summarise(items, ranked, plan.reduce)
    with unless_resumed(map_id, resumes):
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
            answer = Answer(item_id or "", "done", output.pop("fields"), child_id=child_id)
        else:
            answer = Answer(item_id or "", "dropped" if output else "missing", reason=reason, child_id=child_id)
        children[answer.item_id] = answer, output or PLAIN
    return children


def _origin(row_id: int, plan: MapPlan, tally: Tally, child: Answered | None, text: str) -> Origin:
    answer, output = child or (None, PLAIN)
    worker = output.get("worker", "model" if plan.model else plan.recipe.worker)
    key = copy_key if worker == "reused" else reuse_key
    return Origin(
        row_id,
        worker,
        key(plan.digest, text) if plan.model and answer and answer.status == "done" else None,
        tally.add(answer.child_id or "", output, message_bytes(text)) if answer else None,
    )


def _result(map_id: str, place: int, answer: Answer, origin: Origin) -> Row:
    return {
        "run_id": map_id,
        "rank": place,
        "child_id": answer.child_id,
        "status": answer.status,
        "fields": None if answer.fields is None else to_json(answer.fields),
        "reason": answer.reason,
        **origin._asdict(),
    }


def _cascade_report(map_id: str, tally: Tally) -> dict[str, Any] | None:
    calibration = Span.objects.filter(run_id=map_id, key=CALIBRATION).values_list("reply", flat=True).first()
    return calibration and calibration | {"audited": tally.audits.total(), "agreed": tally.audits[True]}
