"""A run's side of a batch."""

import asyncio
from typing import TYPE_CHECKING, NoReturn

from runs.engine import ledger
from runs.engine.calls import Call
from runs.engine.journal import Journal
from runs.engine.lease import Lease
from runs.engine.ledger import Answer, Hold
from runs.engine.outcomes import OutOfMoney, Parked
from runs.engine.transaction import Transaction
from runs.models import Batch, BatchState, Run, SpanState
from runs.models.run import root_of

if TYPE_CHECKING:
    from runs.engine.worker import Worker

QUIET_POLL_SECONDS = 0.05
QUIET_POLLS = 60
# Well under the provider's limits of 100,000 requests and 256 MB, so that one fits in a worker's memory.
MAX_REQUESTS = 20_000
MAX_BYTES = 64 * 2**20


async def wait_in_batch(worker: "Worker", lease: Lease, journal: Journal, call: Call) -> NoReturn:
    """Parks the run. It replays when the call has settled, or when a hold that did not fit is worth another try."""
    last = journal.entries.get(call.key)
    if last is None or last.state != SpanState.HELD:
        await worker.caller.store_prompt(lease, call.prompt)
        wanted = Hold(call.key, journal.next_attempt(call.key), call.most, call.headroom)
        if await worker.writer.commit(lease, _join, call, wanted) is Answer.REFUSED:
            raise OutOfMoney(wanted.refusal)
    raise Parked(on_any=True)


async def until_quiet(worker: "Worker", run_id: str) -> None:
    """Waits, for a few seconds at most, until nothing below this run is executing or about to."""
    for _ in range(QUIET_POLLS):
        if not await worker.reader.run(lambda: is_busy(run_id)):
            return
        await asyncio.sleep(QUIET_POLL_SECONDS)


def _join(tx: Transaction, lease: Lease, call: Call, wanted: Hold) -> Answer:
    root_id = root_of(lease.run_id)
    answer = ledger.hold(tx, lease, wanted, call.span)
    if answer is Answer.HELD:
        tx.new_spans[-1]["batch_id"] = _make_room(tx, root_id, len(call.body))
    elif answer is Answer.WAIT:
        _block(tx, root_id, wanted.amount + wanted.headroom)
    return answer


def is_busy(run_id: str) -> bool:
    """It asks by prefix and not by range, so that the database reads the few busy runs and not the whole tree."""
    below = Run.objects.filter(id__startswith=f"{run_id}-")
    return below.filter(ready_at__isnull=False).exists() or below.filter(lease_expires__isnull=False).exists()


def _make_room(tx: Transaction, root_id: str, size: int) -> str:
    rows = tx.query(
        'UPDATE runs_batch SET "count" = "count" + 1, "size" = "size" + %s, joined_at = %s WHERE id = (SELECT id FROM '
        'runs_batch WHERE root_run_id = %s AND state = %s AND "count" < %s AND "size" < %s LIMIT 1) RETURNING id',
        [size, tx.stamp, root_id, BatchState.GATHERING.value, MAX_REQUESTS, MAX_BYTES - size],
    )
    return rows[0][0] if rows else Batch.objects.create(root_run_id=root_id, count=1, size=size, due_at=tx.now).id


def _block(tx: Transaction, root_id: str, needed: int) -> None:
    blocked = BatchState.BLOCKED.value
    if not tx.query("SELECT 1 FROM runs_batch WHERE root_run_id = %s AND state = %s", [root_id, blocked]):
        Batch.objects.create(root_run_id=root_id, state=blocked, size=needed, due_at=tx.now)
