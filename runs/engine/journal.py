"""What a run has already done, so that a replay repeats none of it."""

from dataclasses import dataclass, field, fields
from typing import Any

from runs.engine.children import ChildRun
from runs.engine.lease import Lease
from runs.engine.lifecycle import ClaimedRun
from runs.engine.outcomes import ReplayDiffers
from runs.engine.transaction import Transaction
from runs.models import Run, Span, SpanState
from runs.models.bulk import Row


@dataclass(frozen=True, slots=True)
class Entry:
    """The last attempt at a key."""

    key: str
    attempt: int
    state: str
    final: bool
    epoch: int
    fingerprint: str
    reply: Any
    error: str


@dataclass(slots=True)
class Journal:
    epoch: int
    entries: dict[str, Entry] = field(default_factory=dict)
    children: dict[str, ChildRun] = field(default_factory=dict)

    def recorded(self, key: str, fingerprint: str) -> Entry | None:
        """The entry to replay, if any. After a resume, failures and answers to other questions are asked again."""
        entry = self.entries.get(key)
        if entry is None or not entry.final:
            return None
        differs = entry.state == SpanState.DONE and entry.fingerprint != fingerprint
        if entry.epoch < self.epoch and (differs or entry.state != SpanState.DONE):
            return None
        if differs:
            raise ReplayDiffers(key)
        return entry

    def next_attempt(self, key: str) -> int:
        return self.entries[key].attempt + 1 if key in self.entries else 1


def load_journals(runs: list[ClaimedRun]) -> dict[str, Journal]:
    journals = {run.id: Journal(run.resumes) for run in runs}
    spans = Span.objects.filter(run_id__in=journals).order_by("run_id", "key", "attempt")
    for run_id, *entry in spans.values_list("run_id", *_columns(Entry)):
        journals[run_id].entries[entry[0]] = Entry(*entry)
    children = Run.objects.filter(parent_run_id__in=journals).order_by("parent_run_id", "position")
    for run_id, *child in children.values_list("parent_run_id", *_columns(ChildRun)):
        journals[run_id].children[child[1]] = ChildRun(*child)
    return journals


def record(tx: Transaction, lease: Lease, span: Row) -> None:
    """Stores a finished step that cost nothing."""
    run = lease.require(tx)
    times = {"started_at": tx.adapt(span["started_at"]), "finished_at": tx.stamp}
    tx.new_spans.append(span | times | {"run_id": run.id, "epoch": run.resumes, "state": "done", "final": True})


def _columns(row_type: type) -> list[str]:
    return [column.name for column in fields(row_type)]
