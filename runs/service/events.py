"""A run's timeline. Nothing is stored for it: it is read off the run, its spans and its children."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime
from operator import itemgetter
from typing import Any, NamedTuple, overload

from django.db.models import Q
from pydantic import BaseModel, ConfigDict

from runs.llm.reply import Reply
from runs.llm.schemas import UNUSABLE_STOPS
from runs.models import Run, Span, SpanState

OUTPUT_RETRY_KEY = re.compile(r", retry \d+$")
TOOL_KEY = re.compile(r"(.*\.\d+) (\w+|unknown tool)")
MAX_RESULT_LENGTH = 500
_TIMES = ("started_at", "finished_at")
_CHILD_COLUMNS = ("id", "role", "label", "item_id", "status", "resumes", *_TIMES)


class Event(BaseModel):
    model_config = ConfigDict(extra="allow")

    id: str
    kind: str
    at: datetime


class _Entry(NamedTuple):
    at: datetime
    began: datetime  # One commit gives many events the same time. Of those, what began first comes first.
    id: str
    kind: str
    details: dict[str, Any]


# Its time, when the child began, whether this is its end, and its row. Plain tuples, since there may be thousands.
_ChildEntry = tuple[datetime, datetime, bool, tuple[Any, ...]]


class Timeline(Sequence[Event]):
    """A map has thousands of events and a page shows few, so each becomes an Event only when it is asked for."""

    def __init__(self, entries: list[_Entry | _ChildEntry]) -> None:
        self._entries = entries

    def __len__(self) -> int:
        return len(self._entries)

    @overload
    def __getitem__(self, index: int) -> Event: ...
    @overload
    def __getitem__(self, index: slice) -> list[Event]: ...
    def __getitem__(self, index: int | slice) -> Event | list[Event]:
        if isinstance(index, slice):
            return [self[position] for position in range(*index.indices(len(self)))]
        entry = self._entries[index]
        if not isinstance(entry, _Entry):
            return _child_event(entry)
        return Event(**entry.details | {"id": entry.id, "kind": entry.kind, "at": entry.at})


def timeline(run: Run, since: datetime | None = None) -> Timeline:
    """With `since`, spans and children that ended before then are left out."""
    if run.started_at is None and run.finished_at is None:
        return Timeline([])
    recent = Q(finished_at=None) | Q(finished_at__gte=since) if since else Q()
    spans = run.spans.filter(recent).only("run", "key", "attempt", "kind", "state", "error", "model", "reply", *_TIMES)
    children = run.children.filter(recent).order_by("position")
    between: list[_Entry | _ChildEntry] = [entry for span in spans.order_by("id") for entry in _span_entries(span)]
    rows = list(children.values_list(*_CHILD_COLUMNS))
    between += [(row[-2], row[-2], False, row) for row in rows if row[-2]]
    between += [(row[-1], row[-2] or row[-1], True, row) for row in rows if row[-1]]
    between.sort(key=itemgetter(0, 1))

    start = run.started_at or run.created_at
    entries = [_Entry(start, start, "start", "run_start", {}), *between]
    if end := run.finished_at:
        entries.append(_Entry(end, end, f"end {run.resumes}", "run_end", {"status": run.status, "reason": run.reason}))
    return Timeline(entries)


def _span_entries(span: Span) -> Iterator[_Entry]:
    about = {"span_id": span.id, "key": span.key}
    if span.kind == "model" and (span.attempt > 1 or not OUTPUT_RETRY_KEY.search(span.key)):
        kind = "turn_start" if span.attempt == 1 else "retry"
        yield _Entry(span.started_at, span.started_at, f"{kind} {span.id}", kind, about | {"model": span.model})
    if span.finished_at:
        for number, (kind, details) in enumerate(_endings(span)):
            yield _Entry(span.finished_at, span.started_at, f"{kind} {span.id}.{number}", kind, about | details)


def _endings(span: Span) -> Iterator[tuple[str, dict[str, Any]]]:
    if span.state != SpanState.DONE:
        yield f"call_{span.state}", {"error": span.error}
    elif span.reply is None and span.kind in ("model", "event"):
        return  # Retention has dropped what it said.
    elif span.kind == "model":
        yield from _said(span.key, Reply.model_validate(span.reply))
    elif span.kind == "tool" and (call := TOOL_KEY.fullmatch(span.key)):
        result = span.reply if isinstance(span.reply, dict) else {}
        yield _tool_end(call[1], call[2], str(result.get("content", "")), bool(result.get("is_error")))
    elif span.kind == "event":
        yield span.reply["kind"], span.reply
    elif span.kind != "spawn":
        yield span.kind, {}


def _said(key: str, reply: Reply) -> Iterator[tuple[str, dict[str, Any]]]:
    """The provider runs its own tools within a call, so both their start and their end are in the reply."""
    for block in reply.content:
        match block:
            case {"type": "server_tool_use", "id": call, "name": name, "input": given}:
                yield "tool_call_start", {"call_id": call, "tool": name, "input": given}
            case {"type": str(kind), "tool_use_id": call, "content": content} if kind.endswith("_tool_result"):
                error = content.get("error_code", "") if isinstance(content, dict) else ""
                yield _tool_end(call, kind.removesuffix("_tool_result"), error, bool(error))
    if reply.text.strip():
        yield "assistant_text", {"text": reply.text}
    if reply.stop_reason not in UNUSABLE_STOPS:
        for number, use in enumerate(reply.blocks("tool_use"), 1):
            yield "tool_call_start", {"call_id": f"{key}.{number}", "tool": use.get("name"), "input": use.get("input")}


def _tool_end(call: str, tool: str, result: str, is_error: bool) -> tuple[str, dict[str, Any]]:
    return "tool_call_end", {"call_id": call, "tool": tool, "is_error": is_error, "result": result[:MAX_RESULT_LENGTH]}


def _child_event(entry: _ChildEntry) -> Event:
    at, _, ended, (run_id, role, label, item_id, status, resumes, *_) = entry
    about = {"child_run_id": run_id, "agent_id": role, "label": label, "item_id": item_id}
    if ended:
        return Event(id=f"end {run_id} {resumes}", kind="subagent_end", at=at, **about | {"status": status})
    return Event(id=f"start {run_id}", kind="subagent_start", at=at, **about)
