"""The timeline on the run page: each event in words, with the name that the API gives it."""

from contextlib import suppress
from typing import Any

from django.core.paginator import Page, Paginator
from django.http import QueryDict
from pydantic_core import from_json

from runs.models import Run
from runs.models.fields import to_json
from runs.service.events import Event, timeline
from runs.templatetags.figures import cell, spaced

EVENTS_PER_PAGE = 50
SHOWN_UNASKED = 20
DETAILS = ("input", "text", "result", "errors", "error", "reason", "model")
DETAIL_LENGTH = 400
TITLES = {
    "run_start": "Started",
    "input_validated": "Input accepted",
    "turn_start": "Asked the model",
    "assistant_text": "Model replied",
    "tool_call_start": "Called a tool",
    "tool_call_end": "Tool answered",
    "subagent_start": "Child started",
    "subagent_end": "Child ended",
    "output_retry": "Output sent back",
    "output_validated": "Output accepted",
    "retry": "Asked again",
    "reuse": "Reused an answer",
    "rules": "Applied the rules",
    "local": "Classified locally",
    "run_end": "Ended",
}


def timeline_page(run: Run, query: QueryDict) -> Page | None:
    """A run with many children shows its timeline only when asked. One that is active shows its latest events."""
    if "events" not in query and run.children.filter(position__gt=SHOWN_UNASKED).exists():
        return None
    pages: Paginator[Any] = Paginator(timeline(run), EVENTS_PER_PAGE, orphans=10)
    page = pages.get_page(query.get("events") or (pages.num_pages if run.is_active else 1))
    start = run.started_at or run.created_at
    page.object_list = [(event, event.at - start, _title(event), _detail(event)) for event in page.object_list]
    return page


def _title(event: Event) -> str:
    return TITLES.get(event.kind) or spaced(event.kind).capitalize()


def _detail(event: Event) -> str:
    details = event.model_extra or {}
    detail = next((details[name] for name in DETAILS if details.get(name)), "")
    text = (detail if isinstance(detail, str) else to_json(detail))[:DETAIL_LENGTH]
    if text.startswith("{"):
        with suppress(ValueError):
            return _in_words(from_json(text, allow_partial="trailing-strings"), " · ") or text
    return text


def _in_words(value: Any, between: str = ", ") -> str:
    if isinstance(value, dict):
        return between.join(f"{spaced(name)}: {_in_words(part) or 'none'}" for name, part in value.items())
    return "; ".join(map(_in_words, value)) if isinstance(value, list) else cell(value)
