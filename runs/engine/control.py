"""Stopping and resuming a tree from outside."""

from django.db.models import QuerySet

from runs.engine.children import REOPENED, child_ended, make_ready, storable
from runs.engine.programs import PROGRAMS
from runs.engine.transaction import Transaction
from runs.models import Run, Status
from runs.models.run import ACTIVE, UNFINISHED, subtree


def halt(tx: Transaction, run_id: str, status: str, reason: str) -> bool:
    """Stops a run and everything under it at once. Calls that are out still settle at their true cost."""
    run = tx.run(run_id)
    if run.status not in UNFINISHED or run.status == status:
        return False
    was_active, was_gated = run.status in ACTIVE, run.gated
    tx.flush()
    _stop(tx, Run.objects.filter(subtree(run_id)), status, reason)
    if was_active:
        child_ended(tx, tx.run(run_id), reason, was_gated)
    return True


def stop_descendants(tx: Transaction, run_id: str, status: str, reason: str) -> None:
    tx.set(tx.run(run_id), open_children=0, active_children=0)
    tx.flush()
    _stop(tx, Run.objects.filter(subtree(run_id)).exclude(id=run_id), status, reason)


def _stop(tx: Transaction, runs: QuerySet[Run], status: str, reason: str) -> None:
    runs.filter(status__in=UNFINISHED).update(
        status=status,
        reason=storable(reason),
        finished_at=None if status == Status.PAUSED else tx.now,
        ready_at=None,
        gated=False,
        open_children=0,
        active_children=0,
    )


def salvage(run_id: str) -> None:
    """Gives a halted run what there is of its output."""
    run = Run.objects.get(id=run_id)
    if gather := PROGRAMS[run.kind].salvage:
        Run.objects.filter(id=run_id, resumes=run.resumes).update(output=gather(run), partial=True)


def reopen(tx: Transaction, root_id: str, cap: int | None, pinned_to: str = "") -> None:
    """Only the root is reopened here. Each parent reopens its own unfinished children as it replays."""
    root = tx.run(root_id)
    tx.set(root, **REOPENED, cap=cap, resumes=root.resumes + 1, pinned_to=pinned_to)
    make_ready(tx, root)
