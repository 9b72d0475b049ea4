from django.db.models import QuerySet
from django.http import StreamingHttpResponse
from django.shortcuts import get_object_or_404
from ninja import Router

from runs.api.common import ApiRequest, find_run, paged
from runs.models import Run, Span
from runs.service.event_stream import follow
from runs.service.events import Event, Timeline, timeline
from runs.service.listing import spans_under
from runs.service.shapes import RunOut, SpanDetail, SpanOut

router = Router(tags=["Lineage"])


@router.get("/runs/{run_id}/children", response=list[RunOut])
@paged
def children(request: ApiRequest, run_id: str) -> QuerySet[Run]:
    return find_run(request, run_id).children.defer("spec").order_by("position")


@router.get("/runs/{run_id}/spans", response=list[SpanOut])
@paged
def spans(request: ApiRequest, run_id: str) -> QuerySet[Span]:
    """The whole subtree's."""
    return spans_under(find_run(request, run_id).id).defer("request", "reply")


@router.get("/runs/{run_id}/spans/{int:span_id}", response=SpanDetail)
def span(request: ApiRequest, run_id: str, span_id: int) -> Span:
    """One span with its request and reply."""
    return get_object_or_404(spans_under(find_run(request, run_id).id), id=span_id)


@router.get("/runs/{run_id}/events", response=list[Event])
@paged
def events(request: ApiRequest, run_id: str) -> Timeline:
    """This run's own, in order."""
    return timeline(find_run(request, run_id))


@router.get("/runs/{run_id}/events/stream")
def event_stream(request: ApiRequest, run_id: str) -> StreamingHttpResponse:
    """The same as server-sent events. The stream closes when the run ends."""
    headers = {"Cache-Control": "no-cache", "X-Accel-Buffering": "no"}
    stream = follow(request.auth, find_run(request, run_id).id, request.headers.get("Last-Event-ID", ""))
    return StreamingHttpResponse(stream, content_type="text/event-stream", headers=headers)
