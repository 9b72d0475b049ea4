"""The engine's unit of work: read rows once, change them in memory, write them back in a few statements.

Engine transactions never overlap. SQLite's write lock sees to that, and an advisory lock does the same on
PostgreSQL, so the rules in ledger.py and lifecycle.py are plain Python with no race to think about.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, fields
from datetime import datetime
from functools import cached_property
from typing import Any, NamedTuple

from django.db import connection, transaction
from django.db.backends.utils import CursorWrapper
from django.utils import timezone

from runs.models import Budget, Caps, Run, Span
from runs.models.bulk import Row, insert_rows, marks, update_rows
from runs.models.run import lineage
from runs.models.worker import SlowDown

ADVISORY_LOCK = 0x53_57_41_52_4D
NO_SLOW_DOWN = SlowDown(until=0, over_limit=False)


@dataclass(slots=True)
class RunState:
    """The columns of a Run that the engine decides by."""

    id: str
    parent_run_id: str | None
    owner_id: int | None
    pinned_to: str
    status: str
    resumes: int
    cap: int | None
    cost: int
    unconfirmed: int
    held: int
    reserve: int
    lease: str
    deaths: int
    gated: bool
    window: int
    calls_each: int
    open_children: int
    active_children: int
    wakes: int
    wake_on_any: bool


@dataclass(slots=True)
class BudgetState:
    id: str
    cap: int
    held: int
    spent: int


class Ready(NamedTuple):
    """The arguments of one task."""

    run_ids: list[str]
    calls_each: int = 1


_STATE_COLUMNS = {field.name for field in fields(RunState)}
_SELECT_RUNS = "SELECT " + ", ".join(f'"{field.name}"' for field in fields(RunState)) + " FROM runs_run WHERE id IN "


class Transaction:
    def __init__(self, cursor: CursorWrapper) -> None:
        self.cursor = cursor
        self.now = timezone.now()
        self.today = self.now.date()
        self.stamp = self.adapt(self.now)
        self.new_spans: list[Row] = []
        self.changed_spans: list[Row] = []
        # Rows that others gather during the group, by the function that writes them all at once.
        self.at_flush: dict[Callable[[CursorWrapper, list[Any]], None], list[Any]] = defaultdict(list)
        self._runs: dict[str, RunState] = {}
        self._changes: dict[str, Row] = {}
        self._budgets: dict[str, BudgetState] = {}
        self._ready: dict[str, Ready] = {}

    def adapt(self, moment: datetime | None) -> Any:
        return self.cursor.db.ops.adapt_datetimefield_value(moment)

    def query(self, sql: str, parameters: Iterable[Any]) -> list[Any]:
        self.cursor.execute(sql, list(parameters))
        return self.cursor.fetchall()

    def load(self, run_ids: Iterable[str]) -> None:
        """Reads these runs and their ancestors in one query."""
        if wanted := {ancestor for run_id in set(run_ids) for ancestor in lineage(run_id)} - self._runs.keys():
            for row in self.query(_SELECT_RUNS + marks(len(wanted)), wanted):
                self._runs[row[0]] = RunState(*row)

    def run(self, run_id: str) -> RunState:
        if run_id not in self._runs:
            self.load([run_id])
        return self._runs[run_id]

    def lineage(self, run_id: str) -> list[RunState]:
        return [self.run(ancestor) for ancestor in lineage(run_id)]

    def set(self, run: RunState, **columns: Any) -> None:
        self._changes.setdefault(run.id, {"id": run.id}).update(columns)
        for name, value in columns.items():
            if name in _STATE_COLUMNS:
                setattr(run, name, value)

    def budgets(self, budget_ids: Sequence[str]) -> list[BudgetState]:
        if wanted := [budget_id for budget_id in budget_ids if budget_id not in self._budgets]:
            for row in self.query(
                "SELECT id, cap, held, spent FROM runs_budget WHERE id IN " + marks(len(wanted)), wanted
            ):
                self._budgets[row[0]] = BudgetState(*row)
            for budget_id in wanted - self._budgets.keys():
                self._budgets[budget_id] = BudgetState(budget_id, Caps.current().for_budget(budget_id), 0, 0)
        return [self._budgets[budget_id] for budget_id in budget_ids]

    @cached_property
    def slow_down(self) -> SlowDown:
        rows = self.query('SELECT id, "until", over_limit, cause FROM runs_slowdown', [])
        return SlowDown(*rows[0]) if rows else NO_SLOW_DOWN

    def announce(self, run_id: str) -> None:
        """Notes that the run may be claimed, so that the caller enqueues it after the commit."""
        parent_id = run_id.rpartition("-")[0]
        calls_each = self.run(parent_id).calls_each if parent_id else 0
        # Siblings travel together, unless each makes many calls: then they are spread over the workers.
        task = parent_id if parent_id and not calls_each else f"{run_id} alone"
        self._ready.setdefault(task, Ready([], calls_each or 1)).run_ids.append(run_id)

    @property
    def ready(self) -> list[Ready]:
        return list(self._ready.values())

    def flush(self) -> None:
        """Writes what has changed and forgets what was read. Call it before touching runs or spans by the ORM."""
        insert_rows(self.cursor, Span, self.new_spans)
        update_rows(self.cursor, Span, ("run_id", "key", "attempt"), self.changed_spans)
        update_rows(self.cursor, Run, ("id",), self._changes.values())
        insert_rows(
            self.cursor,
            Budget,
            ({"id": b.id, "cap": b.cap, "held": b.held, "spent": b.spent} for b in self._budgets.values()),
            "ON CONFLICT (id) DO UPDATE SET held = excluded.held, spent = excluded.spent",
        )
        for write, rows in self.at_flush.items():
            write(self.cursor, rows)
        for pending in (self.at_flush, self.new_spans, self.changed_spans, self._changes, self._runs, self._budgets):
            pending.clear()


@contextmanager
def engine_transaction() -> Iterator[Transaction]:
    with transaction.atomic(), connection.cursor() as cursor:
        if cursor.db.vendor == "postgresql":
            cursor.execute("SELECT pg_advisory_xact_lock(%s)", [ADVISORY_LOCK])
        tx = Transaction(cursor)
        yield tx
        tx.flush()
