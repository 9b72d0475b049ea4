"""Looks after the batches that are due. A batch waits as a row, so any worker can take the next look at it."""

import asyncio
import contextlib
import logging
from collections.abc import Callable
from datetime import timedelta
from typing import TYPE_CHECKING, Any

from django.conf import settings
from django.db.models import Q, QuerySet
from django.utils import timezone

from runs.engine.batches.look import Look
from runs.engine.lifecycle import lease_expiry
from runs.engine.outcomes import Interrupt
from runs.engine.transaction import Transaction
from runs.models import Batch, BatchState
from runs.models.run import UNFINISHED

if TYPE_CHECKING:
    from runs.engine.worker import Worker

log = logging.getLogger(__name__)
TICK_SECONDS = 0.5
AT_ONCE = 4
LAST_LOOK_SECONDS = 10
LONGEST_WAIT = timedelta(seconds=60)


class Tender:
    def __init__(self, worker: "Worker") -> None:
        self._worker = worker
        self._looks: dict[str, asyncio.Task[None]] = {}
        self._stopping = asyncio.Event()
        self._ticking = asyncio.create_task(self._keep_ticking())

    async def stop(self) -> None:
        self._stopping.set()
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(self._ticking, LAST_LOOK_SECONDS)

    async def _keep_ticking(self) -> None:
        while not await self._stops_within(min(TICK_SECONDS, settings.LEASE_SECONDS / 10)):
            await self._tick()
        # One last look, so that the cancel of a command's job reaches the provider before the command exits.
        await asyncio.gather(*self._looks.values())
        await self._tick()
        await asyncio.gather(*self._looks.values())

    async def _stops_within(self, seconds: float) -> bool:
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(self._stopping.wait(), seconds)
        return self._stopping.is_set()

    async def _tick(self) -> None:
        try:
            if len(self._looks) > 0 or await self._worker.reader.run(self._is_any_due):
                under_way = list(self._looks)
                for batch in await self._worker.writer.commit_unleased(lambda tx: self._take(tx, under_way)):
                    self._looks[batch.id] = asyncio.create_task(self._look_at(batch))
        except (Exception, Interrupt):
            log.exception("Could not look for batches")

    def _is_any_due(self) -> bool:
        """Most installations have no batch at all, and asking that costs an idle worker much less."""
        return Batch.objects.filter(due_at__isnull=False).exists() and self._due().exists()

    def _due(self) -> QuerySet[Batch]:
        now = timezone.now()
        stopped = ~Q(root_run__status__in=UNFINISHED)
        unwanted = stopped & Q(state__in=(BatchState.GATHERING, BatchState.SENT), cancelled=False, error="")
        # A command settles what an earlier one cancelled too, or holds would stay for good where no server runs.
        mine = Q(root_run__pinned_to=self._worker.pinned_to) | (stopped & Q(root_run__pinned_to=""))
        ours = Batch.objects.filter(mine, due_at__isnull=False)
        return ours.filter(Q(due_at__lte=now) | unwanted, taken_until__lte=now)

    def _take(self, tx: Transaction, under_way: list[str]) -> list[Batch]:
        tx.flush()
        self._ours(under_way).update(taken_until=lease_expiry(tx))
        due = list(self._due().exclude(id__in=under_way).order_by("due_at")[: AT_ONCE - len(under_way)])
        taken = Batch.objects.filter(id__in=[batch.id for batch in due])
        taken.update(taken_by=self._worker.id, taken_until=lease_expiry(tx))
        return due

    def _ours(self, batch_ids: list[str]) -> QuerySet[Batch]:
        return Batch.objects.filter(id__in=batch_ids, taken_by=self._worker.id)

    async def _look_at(self, batch: Batch) -> None:
        try:
            error = await Look(self._worker, batch).take()
        except (Exception, Interrupt) as failure:
            log.exception("Could not look after batch %s", batch.id)
            error = f"Internal error: {type(failure).__name__}"
        with contextlib.suppress(Interrupt):
            await self._worker.writer.commit_unleased(self._put_back(batch, error))
        del self._looks[batch.id]

    def _put_back(self, batch: Batch, error: str) -> Callable[[Transaction], Any]:
        """The longer a batch has been out, or the more often it was turned away, the later the next look."""

        def put_back(tx: Transaction) -> None:
            waited = tx.now - (batch.sent_at or tx.now)
            pause = min(max(waited / 10, timedelta(seconds=2 ** min(batch.rejections, 6) - 1)), LONGEST_WAIT)
            open_batch = self._ours([batch.id]).filter(due_at__isnull=False)
            open_batch.update(taken_by="", taken_until=tx.now, due_at=tx.now + pause, error=error)

        return put_back
