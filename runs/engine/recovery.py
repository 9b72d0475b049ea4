"""Heartbeats, and the sweep that finds work whose worker or whose task was lost."""

import os
import socket
from dataclasses import dataclass
from datetime import timedelta

from django.db.models import Sum

from runs.engine.lease import Lease
from runs.engine.ledger import charge_abandoned
from runs.engine.lifecycle import lease_expiry, requeue
from runs.engine.transaction import Transaction
from runs.models import Caps, Run, Status, WorkerProcess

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


def heartbeat(tx: Transaction, worker_id: str, shared: bool, leases: list[Lease]) -> Capacity:
    tx.flush()
    expiry = lease_expiry(tx)
    slots = Caps.current().max_concurrent_calls
    if not WorkerProcess.objects.filter(id=worker_id).update(slots=slots, expires_at=expiry):
        WorkerProcess.objects.create(
            id=worker_id, host=socket.gethostname(), pid=os.getpid(), slots=slots, shared=shared, expires_at=expiry
        )
    if live := [lease for lease in leases if not lease.broken]:
        ours = Run.objects.filter(id__in=[lease.run_id for lease in live], lease__in={lease.token for lease in live})
        ours.update(lease_expires=expiry)
    everyone = WorkerProcess.alive().filter(shared=True).aggregate(slots=Sum("slots"))["slots"] if shared else slots
    return Capacity(slots, everyone or slots)


def sweep(tx: Transaction, pinned_to: str) -> None:
    tx.flush()
    retire(tx, list(WorkerProcess.objects.filter(expires_at__lte=tx.now).values_list("id", flat=True)))
    unclaimed = Run.objects.filter(ready_at__lte=tx.now - UNCLAIMED_AFTER, root_run__pinned_to=pinned_to)
    if run_ids := list(unclaimed.order_by("ready_at").values_list("id", flat=True)[:SWEEP_LIMIT]):
        # Moving the time on keeps the next sweep from enqueueing them yet again.
        Run.objects.filter(id__in=run_ids).update(ready_at=tx.now)
        for run_id in run_ids:
            tx.announce(run_id)
    _expire_leases(tx)


def retire(tx: Transaction, worker_ids: list[str]) -> None:
    """Forgets workers that are gone. Any worker may now take over the trees of a command among them."""
    if worker_ids:
        tx.flush()
        Run.objects.filter(parent_run=None, pinned_to__in=worker_ids).update(pinned_to="")
        WorkerProcess.objects.filter(id__in=worker_ids).delete()


def count_attempt(tx: Transaction, lease: Lease) -> None:
    """Counts a suspect's death in advance. Any progress clears it."""
    run = lease.require(tx)
    tx.set(run, deaths=run.deaths + 1)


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
