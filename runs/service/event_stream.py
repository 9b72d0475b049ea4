"""A run's timeline as server-sent events."""

import asyncio
from collections.abc import AsyncIterator
from datetime import datetime, timedelta

from asgiref.sync import sync_to_async
from django.contrib.auth.models import User
from django.utils import timezone

from runs.models import Run
from runs.models.access import still_sees
from runs.service.events import Event, timeline

POLL_SECONDS = 0.2
POLLS_PER_KEEP_ALIVE = 75
# An event is dated before it commits. It is held back this long, so that an earlier one cannot arrive after it.
SETTLING = timedelta(seconds=0.2)
# A poll reads only what ended within this time of the newest event sent. Workers' clocks may differ by as much.
LOOK_BACK = timedelta(seconds=30)


async def follow(user: User, run_id: str, last_seen: str) -> AsyncIterator[str]:
    """Ends with the run, or when the user may no longer see it. `last_seen` is a client's Last-Event-ID."""
    sent: set[str] = set()
    since = None
    polls = 0
    while polled := await sync_to_async(_poll)(user, run_id, since):
        events, ended = polled
        if polls == 0 and last_seen in (ids := [event.id for event in events]):
            sent.update(ids[: ids.index(last_seen) + 1])
        for event in events:
            if event.id not in sent:
                sent.add(event.id)
                yield f"id: {event.id}\nevent: {event.kind}\ndata: {event.model_dump_json()}\n\n"
        if ended:
            return
        since = events[-1].at - LOOK_BACK if len(events) > 1 else since
        if (polls := polls + 1) % POLLS_PER_KEEP_ALIVE == 0:
            yield ": waiting\n\n"
        await asyncio.sleep(POLL_SECONDS)


def _poll(user: User, run_id: str, since: datetime | None) -> tuple[list[Event], bool] | None:
    settled = timezone.now() - SETTLING
    run = Run.objects.defer("spec", "output", "launch", "quote").filter(id=run_id).first()
    if run is None or not still_sees(user, run):
        return None
    ended = run.finished_at is not None
    return [event for event in timeline(run, since) if ended or event.at <= settled], ended
