"""One execution of a run: it is claimed, and then it parks, finishes or is handed back."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, NamedTuple

import orjson
from django.conf import settings

from runs.engine.children import Child, Terms, child_ended, make_ready, spawn, storable
from runs.engine.control import stop_descendants
from runs.engine.lease import Lease
from runs.engine.outcomes import Outcome, Parked
from runs.engine.transaction import RunState, Transaction
from runs.models import Span, Status
from runs.models.bulk import marks
from runs.models.fields import to_json
from runs.models.run import root_of


@dataclass(frozen=True, slots=True)
class ClaimedRun:
    id: str
    parent_id: str | None
    item_id: str | None
    kind: str
    spec: Any
    cap: int | None
    resumes: int
    wakes: int = 0
    deaths: int = 0
    is_replay: bool = False

    @property
    def root_id(self) -> str:
        return root_of(self.id)


class Ended(NamedTuple):
    status: str
    reason: str
    partial: bool
    output: str | None  # As JSON.
    cost: int


def lease_expiry(tx: Transaction) -> datetime:
    return tx.now + timedelta(seconds=settings.LEASE_SECONDS)


def claim(tx: Transaction, run_ids: list[str], token: str, pinned_to: str) -> list[ClaimedRun]:
    """Takes those of the runs that are ready. A task may be delivered twice, so the rest are ignored."""
    rows = tx.query(
        "SELECT id, item_id, kind, spec, started_at IS NOT NULL FROM runs_run "
        f"WHERE id IN {marks(len(run_ids))} AND ready_at <= %s",
        [*run_ids, tx.stamp],
    )
    expiry = tx.adapt(lease_expiry(tx))
    claimed = []
    for run_id, item_id, kind, spec, started in rows:
        run = tx.run(run_id)
        if run.lease or run.status not in ("queued", "waiting") or tx.run(root_of(run_id)).pinned_to != pinned_to:
            continue
        tx.set(run, status="running", lease=token, lease_expires=expiry, ready_at=None)
        if not started:
            tx.set(run, started_at=tx.stamp)
        state = (run.cap, run.resumes, run.wakes, run.deaths, bool(started))
        claimed.append(ClaimedRun(run_id, run.parent_run_id, item_id, kind, orjson.loads(spec), *state))
    return claimed


def spawn_claimed(
    tx: Transaction, lease: Lease, new: dict[str, Child], redo: dict[str, Child], terms: Terms
) -> list[ClaimedRun]:
    """Like `spawn`, but the new children start out claimed by their parent's worker."""
    held = {"status": "running", "lease": lease.token, "lease_expires": tx.adapt(lease_expiry(tx))}
    spawn(tx, lease, new, redo, terms, held | {"started_at": tx.stamp})
    resumes = tx.run(lease.run_id).resumes
    return [
        ClaimedRun(run_id, lease.run_id, each.item_id, each.kind, orjson.loads(to_json(each.spec)), each.cap, resumes)
        for run_id, each in new.items()
        if not each.answered
    ]


def park(tx: Transaction, lease: Lease, wakes_seen: int, parked: Parked) -> None:
    """Comparing the wake counter means that a wake-up between the program's check and this write is not lost."""
    if not (run := release(tx, lease)):
        return
    tx.set(run, status="waiting", wake_on_any=parked.on_any, ready_at=tx.adapt(parked.until))
    if run.wakes != wakes_seen if parked.on_any else run.open_children == 0:
        make_ready(tx, run)


def finish(tx: Transaction, lease: Lease, wakes_seen: int, outcome: Outcome, output: str | None) -> Ended | None:
    """Returns None if the run has not ended this way after all."""
    if not (run := release(tx, lease)):
        return None
    if outcome.unless_woken and run.wakes != wakes_seen:
        requeue(tx, run)
        return None
    reason = storable(outcome.reason)
    tx.set(run, status=str(outcome.status), reason=reason, partial=outcome.partial, output=output, finished_at=tx.stamp)
    child_ended(tx, run, reason)
    if outcome.discard:
        tx.flush()
        Span.objects.filter(run_id=run.id, key__in=outcome.discard).update(final=False)
    if run.open_children:
        stop_descendants(tx, run.id, Status.CANCELLED, "Its parent ended.")
    return Ended(run.status, reason, outcome.partial, output, run.cost)


def hand_back(tx: Transaction, lease: Lease) -> None:
    if run := release(tx, lease):
        requeue(tx, run)


def requeue(tx: Transaction, run: RunState) -> None:
    tx.set(run, status="queued")
    make_ready(tx, run)


def release(tx: Transaction, lease: Lease) -> RunState | None:
    """Gives up the lease. Returns the run only if this execution may still decide what becomes of it."""
    if not lease.is_ours(tx):
        return None
    run = tx.run(lease.run_id)
    tx.set(run, lease="", lease_expires=None, deaths=0)
    if run.status == "queued" and not run.gated:
        # It was stopped and resumed while its last call was still out.
        make_ready(tx, run)
    return run if run.status == "running" else None
