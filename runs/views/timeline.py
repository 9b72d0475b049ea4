"""The timeline on the run page."""

from typing import Any

from django.core.paginator import Page, Paginator
from django.http import QueryDict

from runs.models import Run
from runs.service.events import timeline
from runs.templatetags.figures import cell

EVENTS_PER_PAGE = 50
SHOWN_UNASKED = 20
DETAILS = ("text", "result", "errors", "error", "reason", "model")
DETAIL_LENGTH = 400


def timeline_page(run: Run, query: QueryDict) -> Page | None:
    """A run with many children shows its timeline only when asked. One that is active shows its latest events."""
    if "events" not in query and run.children.filter(position__gt=SHOWN_UNASKED).exists():
        return None
    pages: Paginator[Any] = Paginator(timeline(run), EVENTS_PER_PAGE, orphans=10)
    page = pages.get_page(query.get("events") or (pages.num_pages if run.is_active else 1))
    start = run.started_at or run.created_at
    page.object_list = [(event, event.at - start, _detail(event.model_extra or {})) for event in page.object_list]
    return page


def _detail(details: dict[str, Any]) -> str:
    if isinstance(given := details.get("input"), dict):
        return " · ".join(f"{name}: {cell(value)}" for name, value in given.items())[:DETAIL_LENGTH]
    return next((str(details[name])[:DETAIL_LENGTH] for name in DETAILS if details.get(name)), "")
