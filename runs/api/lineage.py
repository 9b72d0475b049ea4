import asyncio
from collections.abc import AsyncIterator

from asgiref.sync import sync_to_async
from django.db.models import QuerySet
from django.http import StreamingHttpResponse
from django.shortcuts import get_object_or_404
from ninja import Router

from runs.api.common import ApiRequest, find_run, paged
from runs.models import Run, Span
from runs.service.events import Event, timeline
from runs.service.listing import spans_under
from runs.service.shapes import RunOut, SpanDetail, SpanOut

router = Router(tags=["Lineage"])
POLL_SECONDS = 0.25
POLLS_PER_KEEP_ALIVE = 60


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
def events(request: ApiRequest, run_id: str) -> list[Event]:
    """This run's own, in order."""
    return timeline(find_run(request, run_id))


@router.get("/runs/{run_id}/events/stream")
def event_stream(request: ApiRequest, run_id: str) -> StreamingHttpResponse:
    """The same as server-sent events. The stream closes when the run ends."""
    headers = {"Cache-Control": "no-cache", "X-Accel-Buffering": "no"}
    stream = _follow(find_run(request, run_id), request.headers.get("Last-Event-ID", ""))
    return StreamingHttpResponse(stream, content_type="text/event-stream", headers=headers)


async def _follow(run: Run, last_seen: str) -> AsyncIterator[str]:
    ids = [event.id for event in await sync_to_async(timeline)(run)] if last_seen else []
    sent = set(ids[: ids.index(last_seen) + 1] if last_seen in ids else ())
    polls = 0
    while True:
        for event in await sync_to_async(timeline)(run):
            if event.id not in sent:
                sent.add(event.id)
                yield f"id: {event.id}\nevent: {event.kind}\ndata: {event.model_dump_json()}\n\n"
        if run.finished_at:
            return
        if (polls := polls + 1) % POLLS_PER_KEEP_ALIVE == 0:
            yield ": waiting\n\n"
        await asyncio.sleep(POLL_SECONDS)
        await run.arefresh_from_db()
