"""A run's timeline. Nothing is stored for it: it is read off the run, its spans and its children."""

from collections.abc import Iterator
from datetime import datetime

from pydantic import BaseModel, ConfigDict

from runs.llm.reply import Reply
from runs.models import Run, Span, SpanState


class Event(BaseModel):
    model_config = ConfigDict(extra="allow")

    id: str
    kind: str
    at: datetime


def timeline(run: Run) -> list[Event]:
    if run.started_at is None and run.finished_at is None:
        return []
    spans = run.spans.defer("request").order_by("id")
    children = run.children.defer("spec", "output").order_by("position")
    between = [event for span in spans for event in _span_events(span)]
    between += [event for child in children for event in _child_events(child)]
    events = [Event(id="start", kind="run_start", at=run.started_at or run.created_at)]
    events += sorted(between, key=lambda event: event.at)
    if run.finished_at:
        end = {"status": run.status, "reason": run.reason}
        events.append(Event(id=f"end {run.resumes}", kind="run_end", at=run.finished_at, **end))
    return events


def _span_events(span: Span) -> Iterator[Event]:
    def event(kind: str, at: datetime, **details: object) -> Event:
        return Event(id=f"{kind} {span.id}", kind=kind, at=at, **{"span_id": span.id, "key": span.key, **details})

    if span.kind == "model":
        yield event("turn_start" if span.attempt == 1 else "retry", span.started_at, model=span.model)
    if span.finished_at is None:
        return
    if span.state != SpanState.DONE:
        yield event(f"call_{span.state}", span.finished_at, error=span.error)
    elif span.kind == "model":
        if text := Reply.model_validate(span.reply).text:
            yield event("assistant_text", span.finished_at, text=text)
    elif span.kind == "event":
        yield event(at=span.finished_at, **span.reply)
    else:
        yield event(span.kind, span.finished_at)


def _child_events(child: Run) -> Iterator[Event]:
    about = {"child_run_id": child.id, "agent_id": child.role, "item_id": child.item_id}
    if child.started_at:
        yield Event(id=f"start {child.id}", kind="subagent_start", at=child.started_at, **about)
    if child.finished_at:
        about["status"] = child.status
        yield Event(id=f"end {child.id} {child.resumes}", kind="subagent_end", at=child.finished_at, **about)
