"""One look at one batch: whatever its state calls for next."""

from collections.abc import Callable
from datetime import timedelta
from functools import partial
from typing import TYPE_CHECKING, Any

from django.db.models import QuerySet
from django.utils import timezone

from runs.engine import control
from runs.engine.batches import sending, settling
from runs.engine.batches.joining import until_quiet
from runs.engine.batches.sending import WANTED
from runs.engine.batches.settling import WOKEN_AT_ONCE, HeldCall, custom_id, held_calls, open_spans, settlement
from runs.engine.ledger import Settlement
from runs.llm.faults import CallFault, Remedy
from runs.llm.provider import HOW_TO_SET
from runs.models import Batch, BatchState, Run, Span, SpanState, Status

if TYPE_CHECKING:
    from runs.engine.worker import Worker
    from runs.llm.batches import Batches, BatchResult

CLOCK_SKEW = timedelta(hours=1)
# How long a request that was on its way has to show up in the provider's list.
LOST_AFTER = timedelta(seconds=45)
RESULTS_KEPT = timedelta(days=30)
NEVER_SENT = Settlement(SpanState.FAILED, error="Its run was stopped before the batch was sent.")


class Look:
    def __init__(self, worker: "Worker", batch: Batch) -> None:
        self._worker = worker
        self._batch = batch
        self._reader = worker.reader
        self._writer = worker.writer

    async def take(self) -> str:
        """Returns what went wrong at the provider, if anything. The next look tries again."""
        batch = self._batch
        try:
            if batch.state == BatchState.BLOCKED:
                await self._writer.commit_unleased(lambda tx: settling.unblock(tx, batch))
            elif batch.state == BatchState.GATHERING:
                await self._send()
            elif batch.state == BatchState.SENDING:
                await self._find()
            else:
                await self._poll()
        except CallFault as fault:
            if not batch.sent_at or timezone.now() - batch.sent_at < RESULTS_KEPT:
                return fault.cause
            await self._end({})
        return ""

    async def _send(self) -> None:
        batch = self._batch
        if not await self._writer.commit_unleased(lambda tx: sending.is_complete(tx, batch.id)):
            return
        await self._settle(open_spans(batch.id).exclude(WANTED), lambda _: NEVER_SENT)
        if await self._writer.commit_unleased(lambda tx: settling.end_if_settled(tx, batch.id)):
            return
        api = await self._api()
        if not await self._writer.commit_unleased(lambda tx: sending.seal(tx, batch.id)):
            return
        try:
            provider_id = await api.submit(await self._reader.run(lambda: sending.requests(batch.id)))
        except CallFault as fault:
            if fault.remedy is not Remedy.RETRY:
                await self._writer.commit_unleased(partial(sending.record_unsent, batch=batch, fault=fault))
            raise
        if not await self._writer.commit_unleased(lambda tx: sending.record_sent(tx, batch.id, provider_id)):
            await api.cancel(provider_id)

    async def _find(self) -> None:
        """The id was lost. Others' batches can look the same until they end and show their custom ids."""
        batch, api = self._batch, await self._api()
        assert batch.sent_at
        long_enough = timezone.now() - batch.sent_at > LOST_AFTER
        alike = [listed for listed in await api.made_since(batch.sent_at - CLOCK_SKEW) if listed.count == batch.count]
        known = Batch.objects.filter(provider_id__in=[listed.id for listed in alike]).values_list("provider_id")
        others = {provider_id for (provider_id,) in await self._reader.run(lambda: list(known))} | set(batch.ruled_out)
        alike = [listed for listed in alike if listed.id not in others]
        for listed in (listed for listed in alike if listed.ended):
            results = await api.results(listed.id)
            if any(name.startswith(batch.id) for name in results):
                await self._writer.commit_unleased(
                    partial(sending.record_sent, batch_id=batch.id, provider_id=listed.id)
                )
                await self._end(results)
                return
            batch.ruled_out.append(listed.id)
            await self._update(ruled_out=batch.ruled_out)
        if long_enough and all(listed.ended for listed in alike):
            lost = CallFault("It never reached the provider", Remedy.RETRY)
            await self._writer.commit_unleased(lambda tx: sending.record_unsent(tx, batch, lost))

    async def _poll(self) -> None:
        batch, api = self._batch, await self._api()
        if await api.has_ended(batch.provider_id):
            await self._end(await api.results(batch.provider_id))
        elif not batch.cancelled and not await self._reader.run(open_spans(batch.id).filter(WANTED).exists):
            await api.cancel(batch.provider_id)
            await self._update(cancelled=True)

    async def _end(self, results: "dict[str, BatchResult]") -> None:
        batch = self._batch
        await self._settle(
            open_spans(batch.id), lambda call: settlement(call, results.get(custom_id(batch.id, call.span_id)))
        )
        await self._writer.commit_unleased(lambda tx: settling.end_if_settled(tx, batch.id))

    async def _settle(self, spans: QuerySet[Span], result_of: Callable[[HeldCall], Settlement]) -> None:
        """In parts, each after the runs that the last one woke, so that they never fill the queue."""
        root_id = self._batch.root_run_id
        settled = await self._reader.run(lambda: [(call, result_of(call)) for call in held_calls(spans)])
        for start in range(0, len(settled), WOKEN_AT_ONCE):
            if start:
                await until_quiet(self._worker, root_id)
            await self._writer.commit_unleased(partial(settling.settle, settled=settled[start : start + WOKEN_AT_ONCE]))
        halted = Run.objects.filter(id=root_id, status__in=(Status.CANCELLED, Status.FAILED))
        if len(settled) > 0 and await self._reader.run(halted.exists):
            await self._reader.run(lambda: control.salvage(root_id))

    async def _update(self, **columns: Any) -> None:
        await self._writer.commit_unleased(lambda _: Batch.objects.filter(id=self._batch.id).update(**columns))

    async def _api(self) -> "Batches":
        if (client := await self._worker.caller.connect()) is None:
            raise CallFault(f"This worker has no model. {HOW_TO_SET}", Remedy.PAUSE)
        from runs.llm.batches import Batches

        return Batches(client)
