"""Stopping and resuming a tree from outside."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta

from django.db.models import Case, QuerySet, Value, When

from runs.engine.children import REOPENED, child_ended, make_ready, storable
from runs.engine.outcomes import LeaseLost
from runs.engine.programs import PROGRAMS
from runs.engine.transaction import Transaction, engine_transaction
from runs.models import Run, Status
from runs.models.run import ACTIVE, UNFINISHED, subtree


def halt(tx: Transaction, run_id: str, status: str, reason: str) -> bool:
    """Stops a run and everything under it at once. Calls that are out still settle at their true cost."""
    run = tx.run(run_id)
    if run.status not in UNFINISHED:
        return False
    was_gated = run.gated
    tx.flush()
    _stop(tx, Run.objects.filter(subtree(run_id)), status, reason)
    child_ended(tx, tx.run(run_id), reason, was_gated)
    return True


def pause(tx: Transaction, root_id: str, reason: str, retry_in: timedelta | None = None) -> bool:
    """Freezes a job where it stands. With `retry_in`, the sweep lets it try again, unless a command is running it."""
    if tx.run(root_id).status not in ACTIVE:
        return False
    retry_at = None if retry_in is None or tx.run(root_id).pinned_to else tx.now + retry_in
    tx.flush()
    reason = storable(reason) + (" The job will try again by itself." if retry_at else "")
    Run.objects.filter(subtree(root_id), status__in=ACTIVE).update(status=Status.PAUSED, reason=reason, ready_at=None)
    Run.objects.filter(id=root_id).update(ready_at=retry_at)
    return True


def unpause(tx: Transaction, root_id: str) -> None:
    """Parents replay once, find their children active, and wait again."""
    tx.flush()
    paused = Run.objects.filter(subtree(root_id), status=Status.PAUSED)
    for run_id in paused.filter(gated=False).values_list("id", flat=True):
        tx.announce(run_id)
    paused.update(status=Status.QUEUED, reason="", ready_at=Case(When(gated=False, then=Value(tx.now))))


def stop_descendants(tx: Transaction, run_id: str, status: str, reason: str) -> None:
    tx.set(tx.run(run_id), open_children=0, active_children=0)
    tx.flush()
    _stop(tx, Run.objects.filter(subtree(run_id)).exclude(id=run_id), status, reason)


def _stop(tx: Transaction, runs: QuerySet[Run], status: str, reason: str) -> None:
    runs.filter(status__in=UNFINISHED).update(
        status=status,
        reason=storable(reason),
        finished_at=tx.now,
        ready_at=None,
        gated=False,
        open_children=0,
        active_children=0,
    )


def salvage(run_id: str) -> None:
    """Gives a halted run what there is of its output, unless it was resumed or had finished."""
    halted = Run.objects.filter(id=run_id).exclude(status__in=[*UNFINISHED, Status.DONE])
    if (run := halted.first()) and (gather := PROGRAMS[run.kind].salvage):
        with suppress(LeaseLost):
            halted.filter(resumes=run.resumes).update(output=gather(run), partial=True)


@contextmanager
def unless_resumed(run_id: str, resumes: int) -> Iterator[Transaction]:
    """For rows made from a run's children. A slow worker's must not replace those that a resume has made since."""
    with engine_transaction() as tx:
        if tx.run(run_id).resumes != resumes:
            raise LeaseLost
        yield tx


def reopen(tx: Transaction, root_id: str, cap: int | None, pinned_to: str = "") -> None:
    """Only the root is reopened here. Each parent reopens its own unfinished children as it replays."""
    root = tx.run(root_id)
    tx.set(root, cap=cap, pinned_to=pinned_to)
    if root.status == Status.PAUSED:
        unpause(tx, root_id)
        return
    tx.set(root, **REOPENED, resumes=root.resumes + 1)
    make_ready(tx, root)
