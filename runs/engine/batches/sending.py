"""From gathering to the provider. The intent is recorded first, so that a batch is never sent twice."""

from datetime import timedelta

import orjson
from django.db.models import F, Q

from runs.engine import control
from runs.engine.batches.joining import is_busy
from runs.engine.batches.settling import custom_id, open_spans
from runs.engine.transaction import Transaction
from runs.llm.faults import CallFault, Remedy
from runs.models import Batch, BatchState, Status, StoredPrompt
from runs.models.run import UNFINISHED

# A job that is still busy with other work does not keep its batch back for longer than this.
LONGEST_LULL = timedelta(seconds=30)
MAX_REJECTIONS = 8
WANTED = Q(run__status__in=UNFINISHED)


def is_complete(tx: Transaction, batch_id: str) -> bool:
    tx.flush()
    batch = Batch.objects.get(id=batch_id)
    root = tx.run(batch.root_run_id)
    if root.status == Status.PAUSED:
        return False
    return tx.now - batch.joined_at > LONGEST_LULL or not (root.lease or is_busy(root.id))


def seal(tx: Transaction, batch_id: str) -> bool:
    """From here on the provider may have the batch, and no call joins it."""
    if not is_complete(tx, batch_id):
        return False
    gathering = Batch.objects.filter(id=batch_id, state=BatchState.GATHERING)
    return bool(gathering.update(state=BatchState.SENDING, sent_at=tx.now, count=open_spans(batch_id).count()))


def requests(batch_id: str) -> bytes:
    spans = open_spans(batch_id)
    bodies = dict(StoredPrompt.objects.filter(digest__in=spans.values("prompt_id")).values_list("digest", "body"))
    calls = [
        {"custom_id": custom_id(batch_id, span_id), "params": bodies[prompt_id] | {"messages": request["messages"]}}
        for span_id, prompt_id, request in spans.values_list("id", "prompt_id", "request")
        if request
    ]
    return orjson.dumps({"requests": calls})


def record_sent(tx: Transaction, batch_id: str, provider_id: str) -> bool:
    """False if the batch is at the provider under another id, which takes a worker frozen in mid-send."""
    unsent = Batch.objects.filter(id=batch_id, provider_id="", state__in=(BatchState.GATHERING, BatchState.SENDING))
    unsent.update(state=BatchState.SENT, provider_id=provider_id, error="")
    return Batch.objects.filter(id=batch_id, provider_id=provider_id).exists()


def record_unsent(tx: Transaction, batch: Batch, fault: CallFault) -> None:
    """The provider surely does not have the batch, so it may be sent again."""
    row = Batch.objects.filter(id=batch.id, state=BatchState.SENDING)
    row.update(state=BatchState.GATHERING, rejections=F("rejections") + 1, error=fault.cause)
    if fault.remedy in (Remedy.PAUSE, Remedy.GIVE_UP) or (batch.rejections + 1) % MAX_REJECTIONS == 0:
        reason = f"The batch was not accepted. {fault.cause}. Resume when that is put right, or launch without batch."
        control.pause(tx, batch.root_run_id, reason)
