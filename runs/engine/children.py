"""Parents and children: spawning, taking turns, and waking the parent."""

from dataclasses import dataclass
from typing import Any

from runs.engine.lease import Lease
from runs.engine.transaction import RunState, Transaction
from runs.models import Run, Status
from runs.models.bulk import Row, insert_rows
from runs.models.fields import to_json
from runs.models.run import ACTIVE, UNFINISHED, root_of

REOPENED = {"status": "queued", "reason": "", "partial": False, "output": None, "finished_at": None, "deaths": 0}


@dataclass(frozen=True, slots=True)
class Answered:
    """A child's output, when its parent has it already, and the one free span that tells where it came from."""

    output: Any
    kind: str
    request: Any
    reply: Any


@dataclass(frozen=True, slots=True)
class Child:
    """A child run to create. `spec` is JSON data; `cap` is its own share, within every cap above it."""

    key: str
    kind: str
    label: str
    spec: Any
    item_id: str | None = None
    cap: int | None = None
    role: str = ""
    answered: Answered | None = None  # Then it is stored as done, and never goes through the queue.


@dataclass(slots=True)
class ChildRun:
    """A child as its parent saw it when this execution began."""

    id: str
    key: str
    item_id: str | None
    status: str = "queued"
    reason: str = ""
    partial: bool = False
    output: Any = None
    cost: int = 0
    resumes: int = 0

    @property
    def is_active(self) -> bool:
        return self.status in ACTIVE


@dataclass(frozen=True, slots=True)
class Terms:
    """What a parent sets for all its children; see `Context.spawn`."""

    window: int
    calls_each: int
    reserve: int


def window_to_fill(slots: int, calls_each: int) -> int:
    """Enough children to fill every call slot twice, and one more that is on its way through the queue."""
    return -(-2 * slots // calls_each) + 1


def spawn(
    tx: Transaction, lease: Lease, new: dict[str, Child], redo: dict[str, Child], terms: Terms, claim: Row | None = None
) -> None:
    """Creates the `new` children and reopens those to `redo`, both by run id. With `claim`, the new are not queued."""
    parent = lease.require(tx)
    tx.set(parent, window=terms.window, calls_each=terms.calls_each, reserve=terms.reserve)
    tx.load(redo)
    for run_id, child in redo.items():
        tx.set(tx.run(run_id), **REOPENED, cap=child.cap, resumes=parent.resumes, **_admit(tx, parent, run_id))
    rows = [
        {
            "id": run_id,
            "parent_run_id": parent.id,
            "root_run_id": root_of(run_id),
            "position": int(run_id.rpartition("-")[2]),
            "key": child.key,
            "item_id": child.item_id,
            "kind": child.kind,
            "role": child.role or child.kind,
            "label": storable(child.label),
            "spec": to_json(child.spec),
            "cap": child.cap,
            "status": "queued",
            "resumes": parent.resumes,
            "created_at": tx.stamp,
            **(_done(tx, parent, run_id, child.answered) if child.answered else _admit(tx, parent, run_id, claim)),
        }
        for run_id, child in new.items()
    ]
    insert_rows(tx.cursor, Run, rows)
    if redo:
        tx.flush()  # `child_ended` finds gated children by a query.


def _done(tx: Transaction, parent: RunState, run_id: str, answered: Answered) -> dict[str, Any]:
    times = {"started_at": tx.stamp, "finished_at": tx.stamp}
    span = {"key": answered.kind, "kind": answered.kind, "attempt": 1, "state": "done", "final": True}
    said = {"request": to_json(answered.request), "reply": to_json(answered.reply), "fingerprint": ""}
    tx.new_spans.append({"run_id": run_id, "epoch": parent.resumes, **span, **said, **times})
    return {"status": "done", "output": to_json(answered.output), **times}


def _admit(tx: Transaction, parent: RunState, run_id: str, claim: Row | None = None) -> dict[str, Any]:
    gated = 0 < parent.window <= parent.active_children
    tx.set(parent, open_children=parent.open_children + 1, active_children=parent.active_children + (not gated))
    if claim and not gated:
        return claim
    if not gated:
        tx.announce(run_id)
    return {"gated": gated, "ready_at": None if gated else tx.stamp}


def child_ended(tx: Transaction, child: RunState, reason: str, was_gated: bool = False) -> None:
    """Lets the next sibling start, and wakes the parent if this is what it waited for."""
    if child.parent_run_id is None:
        return
    parent = tx.run(child.parent_run_id)
    if parent.status not in UNFINISHED:
        return
    tx.set(parent, open_children=parent.open_children - 1, active_children=parent.active_children - (not was_gated))
    if parent.open_children > parent.active_children:
        if child.status == Status.EXHAUSTED and child.cost == 0 and child.cap is None:
            _exhaust_gated(tx, parent, reason)
        else:
            ungate(tx, parent)
    tx.set(parent, wakes=parent.wakes + 1)
    if parent.wake_on_any or parent.open_children == 0:
        _rouse(tx, parent)


def wake(tx: Transaction, run_id: str) -> None:
    """Tells a run that something it may care about, such as a message, has been stored."""
    run = tx.run(run_id)
    tx.set(run, wakes=run.wakes + 1)
    if run.wake_on_any:
        _rouse(tx, run)


def make_ready(tx: Transaction, run: RunState) -> None:
    tx.set(run, ready_at=tx.stamp)
    tx.announce(run.id)


def _rouse(tx: Transaction, run: RunState) -> None:
    if run.status == Status.WAITING:
        make_ready(tx, run)


def ungate(tx: Transaction, parent: RunState) -> None:
    room = parent.window - parent.active_children if parent.window else parent.open_children
    released = tx.query(
        "UPDATE runs_run SET gated = %s, ready_at = %s WHERE id IN "
        "(SELECT id FROM runs_run WHERE parent_run_id = %s AND gated AND gated = %s ORDER BY position LIMIT %s) "
        "RETURNING id",
        [False, tx.stamp, parent.id, True, max(room, 0)],
    )
    tx.set(parent, active_children=parent.active_children + len(released))
    for (run_id,) in released:
        tx.announce(run_id)


def _exhaust_gated(tx: Transaction, parent: RunState, reason: str) -> None:
    """A child could not afford a single call. Starting thousands more to learn the same would only take time."""
    gated = Run.objects.filter(parent_run_id=parent.id, gated=True)
    gated.update(gated=False, status=Status.EXHAUSTED, reason=reason, finished_at=tx.now)
    tx.set(parent, open_children=parent.active_children)


def storable(text: str) -> str:
    """PostgreSQL's text cannot hold NUL."""
    return text.replace("\0", "\ufffd")
