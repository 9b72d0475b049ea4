"""The end of a batch's calls: each hold is settled, and its run woken."""

from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING

from django.db.models import QuerySet

from runs.engine import control, ledger
from runs.engine.batches.joining import is_busy
from runs.engine.children import storable, wake
from runs.engine.ledger import Hold, Settlement
from runs.engine.transaction import Transaction
from runs.llm.prices import Model
from runs.models import Batch, BatchState, Run, Span, SpanState, Status, StoredPrompt
from runs.models.run import root_of, subtree

if TYPE_CHECKING:
    from runs.llm.batches import BatchResult

ATTEMPTS = 3
WOKEN_AT_ONCE = 500
UNANSWERED = "The provider gave no result for this call."


@dataclass(frozen=True, slots=True)
class HeldCall:
    span_id: int
    run_id: str
    key: str
    attempt: int
    hold: int
    started_at: datetime
    model: Model


def open_spans(batch_id: str) -> QuerySet[Span]:
    return Span.objects.filter(batch_id=batch_id, finished_at=None)


def custom_id(batch_id: str, span_id: int) -> str:
    return f"{batch_id}_{span_id}"


def held_calls(spans: QuerySet[Span]) -> list[HeldCall]:
    """Siblings come together, so that they are woken in one task."""
    prices = StoredPrompt.objects.filter(digest__in=spans.values("prompt_id")).values_list("digest", "model")
    models = {digest: Model.model_validate(model) for digest, model in prices}
    rows = spans.order_by("run_id").values_list("id", "run_id", "key", "attempt", "hold", "started_at", "prompt_id")
    return [HeldCall(*row[:-1], models[row[-1]]) for row in rows]


def settlement(call: HeldCall, result: "BatchResult | None") -> Settlement:
    """A call that failed joins the next batch, until it has had its attempts."""
    last = call.attempt % ATTEMPTS == 0
    if result is None:
        return Settlement(SpanState.UNCONFIRMED, call.hold, error=UNANSWERED, final=last)
    if (reply := result.message) is None:
        return Settlement(SpanState.FAILED, error=storable(f"{result.cause}."), final=last or result.hopeless)
    text = reply.model_dump_json(exclude_none=True)
    return Settlement(SpanState.DONE, call.model.cost(reply.tokens), reply.tokens, text, final=True)


def settle(tx: Transaction, settled: list[tuple[HeldCall, Settlement]]) -> None:
    """Safe to repeat: a span that is closed already is left alone."""
    tx.flush()
    spans = Span.objects.filter(id__in=[call.span_id for call, _ in settled], finished_at=None)
    still_open = set(spans.values_list("id", flat=True))
    tx.load(call.run_id for call, _ in settled)
    for call, result in settled:
        if call.span_id in still_open:
            ledger.close(tx, call.run_id, Hold(call.key, call.attempt, call.hold, day=call.started_at.date()), result)
            wake(tx, call.run_id)
            if result.cost > call.hold:
                control.halt(tx, root_of(call.run_id), Status.FAILED, ledger.overrun(result.cost, call.hold))


def end_if_settled(tx: Transaction, batch_id: str) -> bool:
    tx.flush()
    if open_spans(batch_id).exists():
        return False
    Batch.objects.filter(id=batch_id).update(state=BatchState.ENDED, due_at=None, error="")
    return True


def unblock(tx: Transaction, blocked: Batch) -> None:
    """Wakes the runs whose holds did not fit, once they would be either held or refused."""
    tx.flush()
    root_id = blocked.root_run_id
    if tx.run(root_id).held or is_busy(root_id):  # A run that is about to park would miss its wake-up.
        return
    if any(limit.unspent - limit.held < blocked.size <= limit.unspent for limit in ledger.limits(tx, root_id)):
        return
    Batch.objects.filter(id=blocked.id, state=BatchState.BLOCKED).delete()
    parked = Run.objects.filter(subtree(root_id), status=Status.WAITING, wake_on_any=True, open_children=0)
    parked.update(ready_at=tx.now)
    for run_id in parked.values_list("id", flat=True)[:WOKEN_AT_ONCE]:  # The sweep enqueues the rest, in parts.
        tx.announce(run_id)
