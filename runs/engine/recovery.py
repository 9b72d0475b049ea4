"""Heartbeats, and the sweep that finds work whose worker or whose task was lost."""

import os
import socket
from dataclasses import dataclass
from datetime import timedelta

from django.db.models import F, QuerySet, Sum
from django.utils import timezone

from runs.engine.children import ungate, window_to_fill
from runs.engine.control import unpause
from runs.engine.lease import Lease
from runs.engine.ledger import charge_abandoned
from runs.engine.lifecycle import lease_expiry, requeue
from runs.engine.transaction import Transaction
from runs.models import Caps, Run, Status, WorkerProcess
from runs.models.run import UNFINISHED, root_of

# One death takes a whole worker's runs with it, so deaths alone cannot name the culprit. After SUSPECT of
# them without progress a run executes apart from other suspects, and only then do its deaths count on.
SUSPECT = 2
GUILTY = 5
UNCLAIMED_AFTER = timedelta(seconds=2)
SWEEP_LIMIT = 1000


@dataclass(frozen=True)
class Capacity:
    own_slots: int
    all_slots: int


def heartbeat(tx: Transaction, worker_id: str, shared: bool, leases: list[Lease], calls: int) -> Capacity:
    tx.flush()
    expiry = lease_expiry(tx)
    slots = Caps.current().max_concurrent_calls
    state = {"slots": slots, "calls": calls, "open_runs": len(leases), "expires_at": expiry}
    if not WorkerProcess.objects.filter(id=worker_id).update(**state):
        WorkerProcess.objects.create(id=worker_id, host=socket.gethostname(), pid=os.getpid(), shared=shared, **state)
    if live := [lease for lease in leases if not lease.broken]:
        ours = Run.objects.filter(id__in=[lease.run_id for lease in live], lease__in={lease.token for lease in live})
        ours.update(lease_expires=expiry)
    everyone = WorkerProcess.alive().filter(shared=True).aggregate(slots=Sum("slots"))["slots"] if shared else slots
    return Capacity(slots, everyone or slots)


def sweep(tx: Transaction, pinned_to: str, all_slots: int) -> None:
    tx.flush()
    if not pinned_to:  # A command could not take over another's trees, and that one may be only suspended.
        retire(tx, list(WorkerProcess.objects.filter(expires_at__lte=tx.now).values_list("id", flat=True)))
    ours = Run.objects.filter(root_run__pinned_to=pinned_to)
    _enqueue_unclaimed(tx, ours)
    _expire_leases(tx)
    _resize_windows(tx, ours, all_slots)


def retire(tx: Transaction, worker_ids: list[str]) -> None:
    """Forgets workers that are gone. Any worker may now take over the trees of a command among them."""
    if worker_ids:
        tx.flush()
        Run.objects.filter(parent_run=None, pinned_to__in=worker_ids).update(pinned_to="")
        WorkerProcess.objects.filter(id__in=worker_ids).delete()


def woken_roots(pinned_to: str) -> list[str]:
    """A command's jobs that have news. Another process cannot reach its queue to say so."""
    # Not `parent_run=None`, for which SQLite would walk every job instead of the few ready runs.
    ready = Run.objects.filter(id=F("root_run_id"), pinned_to=pinned_to, ready_at__lte=timezone.now())
    return list(ready.filter(status=Status.WAITING).values_list("id", flat=True))


def count_attempt(tx: Transaction, lease: Lease) -> None:
    """Counts a suspect's death in advance. Any progress clears it."""
    run = lease.require(tx)
    tx.set(run, deaths=run.deaths + 1)


def _enqueue_unclaimed(tx: Transaction, ours: QuerySet[Run]) -> None:
    unclaimed = ours.filter(ready_at__lte=tx.now - UNCLAIMED_AFTER).order_by("ready_at")
    rows = list(unclaimed.values_list("id", "status")[:SWEEP_LIMIT])
    # Moving the time on keeps the next sweep from enqueueing them yet again.
    Run.objects.filter(id__in=[run_id for run_id, _ in rows]).update(ready_at=tx.now)
    for run_id, status in rows:
        if status == Status.PAUSED and run_id == root_of(run_id):
            unpause(tx, run_id)
        else:
            tx.announce(run_id)


def _resize_windows(tx: Transaction, ours: QuerySet[Run], all_slots: int) -> None:
    """A worker that joins in mid-job gets its share."""
    tx.flush()
    elastic = ours.filter(calls_each__gt=0).values_list("id", "calls_each", "window", "status")
    for run_id, calls_each, window, status in list(elastic):
        if status not in UNFINISHED:
            tx.set(tx.run(run_id), calls_each=0)
        elif status == Status.WAITING and window != (wanted := window_to_fill(all_slots, calls_each)):
            tx.set(tx.run(run_id), window=wanted)
            ungate(tx, tx.run(run_id))


def _expire_leases(tx: Transaction) -> None:
    run_ids = list(Run.objects.filter(lease_expires__lte=tx.now).values_list("id", flat=True)[:SWEEP_LIMIT])
    if not run_ids:
        return
    charge_abandoned(tx, run_ids)
    tx.load(run_ids)
    for run in map(tx.run, run_ids):
        tx.set(run, lease="", lease_expires=None, deaths=run.deaths + (run.deaths < SUSPECT))
        if run.status in (Status.RUNNING, Status.QUEUED) and not run.gated:
            requeue(tx, run)
