"""One paid call: take a slot, hold, send, settle, and try again when that could help."""

import asyncio
import contextlib
import random
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from typing import TYPE_CHECKING, NoReturn

from django.conf import settings

from runs.engine import control, ledger
from runs.engine.lease import Lease
from runs.engine.ledger import Answer, Hold, Settlement
from runs.engine.outcomes import CallFailed, HandedBack, LeaseLost, OutOfMoney
from runs.engine.slots import Slots
from runs.engine.slow_downs import announce_slow_down
from runs.engine.transaction import Transaction
from runs.engine.writer import Writer
from runs.llm.faults import CallFault, Remedy, unforeseen
from runs.llm.prompt import Prompt
from runs.llm.provider import HOW_TO_SET, configured_provider
from runs.llm.reply import Reply
from runs.models import SpanState, Status, StoredPrompt
from runs.models.bulk import Row
from runs.models.run import root_of
from runs.models.worker import SlowDown

if TYPE_CHECKING:
    from runs.llm.client import Client

ATTEMPTS = {Remedy.RETRY: 5, Remedy.RECONNECT: 5, Remedy.SLOW_DOWN: 12, Remedy.GIVE_UP: 1, Remedy.PAUSE: 1}
# These faults would hit every sibling alike, so the job pauses once instead of failing child by child.
PAUSES_THE_JOB = {Remedy.RECONNECT, Remedy.SLOW_DOWN, Remedy.PAUSE}
FIRST_BACKOFF = 0.5
MAX_BACKOFF = 30.0
MAX_RETRY_AFTER = 300.0
HOLD_POLL_SECONDS = 0.25
OUTAGE_RETRY = timedelta(seconds=30)


@dataclass(frozen=True, slots=True)
class Call:
    key: str
    prompt: Prompt
    body: bytes
    most: int
    headroom: int
    span: Row


class Overran(LeaseLost):
    """A call cost more than its hold, and the tree was stopped."""


class Caller:
    def __init__(self, writer: Writer, slots: Slots) -> None:
        self._writer = writer
        self._slots = slots
        self._client: asyncio.Future[Client | None] | None = None
        self._stored_prompts: set[tuple[str, int, str]] = set()
        self._settled = asyncio.Event()
        self._draining = asyncio.Event()
        self._replies = 0

    def drain(self) -> None:
        """No more calls start: runs that want one are handed back."""
        self._draining.set()
        self._slots.close()

    def connect(self) -> "asyncio.Future[Client | None]":
        """Loads the SDK once, on a thread, because its import takes seconds."""
        if self._client is None:
            self._client = asyncio.get_running_loop().run_in_executor(None, _new_client, self._nearly_spent)
        return self._client

    async def close(self) -> None:
        if self._client and (client := await self._client):
            await client.close()

    async def call(self, lease: Lease, call: Call, attempt: int) -> Reply:
        if (client := await self.connect()) is None:
            await self._pause(lease, f"This worker has no model. {HOW_TO_SET}")
        await self.store_prompt(lease, call.prompt)
        faults: Counter[Remedy] = Counter()
        replies_seen = self._replies
        while True:
            held = await self._slot_and_hold(lease, call, attempt)
            attempt += 1
            try:
                reply = await client.send(call.body)
                text = reply.model_dump_json(exclude_none=True)
            except Exception as error:  # Whatever went wrong, the hold must be settled and the slot given back.
                fault = error if isinstance(error, CallFault) else unforeseen(error)
                if self._replies > replies_seen:  # Others are getting through, so the provider is only slow.
                    replies_seen, faults[Remedy.SLOW_DOWN] = self._replies, 0
                faults[fault.remedy] += 1
                await self._recover(lease, held, fault, faults[fault.remedy])
                continue
            self._replies += 1
            usage = reply.tokens
            cost = call.prompt.model.cost(usage)
            self._settle(lease, held, Settlement(SpanState.DONE, cost, usage, text, final=True))
            if cost > held.amount:
                await self._fail_job(lease, ledger.overrun(cost, held.amount))
                raise Overran
            return reply

    async def _slot_and_hold(self, lease: Lease, call: Call, attempt: int) -> Hold:
        """Returns with a slot taken. A call that waits for other holds to settle does so without one."""
        wanted = Hold(call.key, attempt, call.most, call.headroom)
        while True:
            await self._slots.acquire(root_of(lease.run_id))
            answer, settled = None, self._settled
            try:
                if self._draining.is_set():
                    raise HandedBack
                answer = await self._writer.commit(lease, _hold_unless_slowed, wanted, call.span)
            finally:
                if answer is not Answer.HELD:
                    self._slots.release()
            if answer is Answer.HELD:
                return wanted
            if answer is Answer.REFUSED:
                raise OutOfMoney(wanted.refusal)
            self._slots.pace.not_accepted()
            if isinstance(answer, SlowDown):
                self._slots.pace.pause(time.monotonic(), answer.seconds_left, answer.over_limit)
                continue
            await _wait(settled, HOLD_POLL_SECONDS)  # The holds in the way may be another worker's.

    def _settle(self, lease: Lease, held: Hold, result: Settlement) -> None:
        """The slot's next hold commits after this settlement, so at most one call a slot is ever unrecorded."""
        self._writer.commit_later(lease, ledger.settle, held, result)
        self._slots.release()
        self._settled.set()
        self._settled = asyncio.Event()

    async def _recover(self, lease: Lease, held: Hold, fault: CallFault, count: int) -> None:
        """Settles a failed attempt, then either waits for the next one or raises."""
        backoff = min(FIRST_BACKOFF * 2 ** (count - 1), MAX_BACKOFF) * random.uniform(0.5, 1)
        delay = backoff if fault.retry_after is None else min(fault.retry_after, MAX_RETRY_AFTER)
        if fault.remedy is Remedy.SLOW_DOWN:
            self._slots.pace.not_accepted()
            self._slots.pace.pause(time.monotonic(), delay, fault.over_limit)
            slow_down = SlowDown(until=time.time() + delay, over_limit=fault.over_limit, cause=fault.cause)
            self._writer.commit_later(lease, lambda tx, _: announce_slow_down(tx, slow_down))
        last = count >= ATTEMPTS[fault.remedy]
        pauses = fault.remedy in PAUSES_THE_JOB
        state, cost = (SpanState.UNCONFIRMED, held.amount) if fault.maybe_billed else (SpanState.FAILED, 0)
        self._settle(lease, held, Settlement(state, cost, error=f"{fault.cause}.", final=last and not pauses))
        if not last:
            await _wait(self._draining, delay)
        elif fault.remedy is Remedy.PAUSE:
            await self._pause(lease, f"{fault.cause}. Resume when that is put right.")
        elif pauses:
            await self._pause(lease, f"{fault.cause}.", OUTAGE_RETRY)
        else:
            raise CallFailed(f"{fault.cause}.")

    async def _pause(self, lease: Lease, reason: str, retry_in: timedelta | None = None) -> NoReturn:
        def pause_root(tx: Transaction, lease: Lease) -> None:
            lease.require(tx)
            control.pause(tx, root_of(lease.run_id), reason, retry_in)

        await self._writer.commit(lease, pause_root)
        raise LeaseLost

    async def _fail_job(self, lease: Lease, reason: str) -> None:
        def halt_root(tx: Transaction, lease: Lease) -> None:
            control.halt(tx, root_of(lease.run_id), Status.FAILED, reason)

        await self._writer.commit(lease, halt_root)

    def _nearly_spent(self) -> None:
        self._slots.pace.nearly_spent(time.monotonic())

    async def store_prompt(self, lease: Lease, prompt: Prompt) -> None:
        """Once for each job and each resume of it, since deleting old runs may have taken the row with them."""
        if (stored := (root_of(lease.run_id), lease.resumes, prompt.digest)) not in self._stored_prompts:
            if len(self._stored_prompts) > 10_000:
                self._stored_prompts.clear()
            self._stored_prompts.add(stored)
            row = StoredPrompt(digest=prompt.digest, body=prompt.body, model=prompt.model.model_dump())
            try:
                await self._writer.commit(
                    lease, lambda *_: StoredPrompt.objects.bulk_create([row], ignore_conflicts=True)
                )
            except LeaseLost:
                self._stored_prompts.discard(stored)
                raise


def _hold_unless_slowed(tx: Transaction, lease: Lease, wanted: Hold, span: Row) -> Answer | SlowDown:
    lease.require(tx)
    return tx.slow_down if tx.slow_down.seconds_left else ledger.hold(tx, lease, wanted, span)


async def _wait(event: asyncio.Event, seconds: float) -> None:
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()


def _new_client(nearly_spent: Callable[[], None]) -> "Client | None":
    if (provider := configured_provider()) is None:
        return None
    from runs.llm.client import Client

    return Client(provider, settings.CALL_TIMEOUT_SECONDS, nearly_spent)
