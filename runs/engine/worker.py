"""A worker process: one event loop, one HTTP client and one writer, executing the runs it is handed."""

import asyncio
import contextlib
import logging
import threading
from collections.abc import Coroutine
from functools import partial
from typing import Any

import uvloop
from django.conf import settings

from runs.engine import control, lifecycle, logs, recovery
from runs.engine.batches.tender import Tender
from runs.engine.calls import Caller, Overran
from runs.engine.context import Context
from runs.engine.journal import Journal, load_journals
from runs.engine.lease import Lease
from runs.engine.lifecycle import ClaimedRun, Ended
from runs.engine.load import Execution, Load
from runs.engine.outcomes import Interrupt, Outcome, Parked, RunStopped
from runs.engine.plans import Plans
from runs.engine.programs import PROGRAMS
from runs.engine.reader import Reader
from runs.engine.recovery import Capacity
from runs.engine.slots import Slots
from runs.engine.transaction import Ready
from runs.engine.writer import Enqueue, Writer
from runs.models import Status
from runs.models.fields import new_id, to_json

log = logging.getLogger(__name__)
BEATS_PER_LEASE = 10
DRAIN_SECONDS = 30
NEWS_SECONDS = 0.1


class Worker:
    """`shared=False` is a command's own worker, which executes only the trees pinned to it."""

    def __init__(self, enqueue: Enqueue, shared: bool = True) -> None:
        self.id = new_id()
        self.pinned_to = "" if shared else self.id
        self.capacity = Capacity(1, 1)
        self._enqueue = enqueue
        self.writer = Writer(enqueue)
        self.reader = Reader()
        self.plans = Plans(self.reader)
        self._slots = Slots(1)
        self._leases: dict[Execution, Lease] = {}
        self._tasks: set[asyncio.Task[None]] = set()
        self._suspects = asyncio.Lock()
        self.load = Load()
        self._loop = uvloop.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="engine", daemon=True)

    def start(self) -> None:
        self._thread.start()
        asyncio.run_coroutine_threadsafe(self._start(), self._loop).result()

    def take(self, run_ids: list[str], calls_each: int = 1) -> None:
        """Starts these runs, from any thread."""
        token = new_id()
        self.load.add(run_ids, token, calls_each)
        self._loop.call_soon_threadsafe(self._spawn, self._advance(run_ids, token))

    async def execute_children(self, parent: Lease, runs: list[ClaimedRun]) -> list[Ended | None]:
        """Executes runs that were claimed as they were spawned. From now on they stand for their parent's calls."""
        self._leases.update({(run.id, parent.token): Lease(run.id, parent.token, run.resumes) for run in runs})
        self.load.add((run.id for run in runs), parent.token, 1)
        self.load.remove(parent.run_id, parent.token)
        return await asyncio.gather(*(self._execute(run, parent.token, Journal(run.resumes)) for run in runs))

    def stop(self) -> None:
        """Lets the calls that are out settle, and hands every other run back."""
        asyncio.run_coroutine_threadsafe(self._stop(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def _start(self) -> None:
        self.caller = Caller(self.writer, self._slots)
        if not self.pinned_to:
            await self.caller.connect()  # A command waits to see whether it needs the SDK at all.
        await self._beat()
        self._upkeep = asyncio.create_task(self._keep_up())
        self._news = asyncio.create_task(self._listen_for_news())
        self._tender = Tender(self)

    async def _stop(self) -> None:
        self._news.cancel()
        self.caller.drain()
        if self._tasks:
            await asyncio.wait(self._tasks, timeout=DRAIN_SECONDS)
        await self._tender.stop()
        for task in (self._upkeep, *self._tasks):
            task.cancel()
        await asyncio.gather(self._upkeep, *self._tasks, return_exceptions=True)
        self.writer.closing = True
        with contextlib.suppress(Interrupt):
            await self.writer.commit_unleased(lambda tx: recovery.retire(tx, [self.id]))
        await self.writer.close()
        self.reader.close()
        await self.caller.close()

    async def _keep_up(self) -> None:
        while True:
            try:
                sweep = partial(recovery.sweep, pinned_to=self.pinned_to, all_slots=self.capacity.all_slots)
                # The heartbeat goes first, so that a worker that was frozen keeps the leases that nobody took over.
                await asyncio.gather(self._beat(), self.writer.commit_unleased(sweep))
            except (Exception, Interrupt):
                log.exception("The sweep failed")
            await asyncio.sleep(settings.LEASE_SECONDS / BEATS_PER_LEASE)

    async def _listen_for_news(self) -> None:
        """A post to a command's job may come from another process, and should not wait for a sweep."""
        while self.pinned_to:
            await asyncio.sleep(NEWS_SECONDS)
            with contextlib.suppress(Interrupt):  # The database is away, which the sweep reports.
                if woken := await self.reader.run(partial(recovery.woken_roots, self.pinned_to)):
                    self._enqueue([Ready(woken)])

    def _beat(self) -> asyncio.Future[Capacity]:
        leases = list(self._leases.values())
        beat = partial(
            recovery.heartbeat, worker_id=self.id, shared=not self.pinned_to, leases=leases, calls=self._slots.taken
        )
        beating = self.writer.commit_unleased(beat)
        beating.add_done_callback(self._adopt_capacity)
        return beating

    def _adopt_capacity(self, beat: asyncio.Future[Capacity]) -> None:
        if not beat.cancelled() and not beat.exception():
            self.capacity = beat.result()
            self._slots.resize(self.capacity.own_slots)
            self.load.resize(self.capacity.own_slots)

    def _spawn(self, work: Coroutine[Any, Any, None]) -> None:
        task = self._loop.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def _advance(self, run_ids: list[str], token: str) -> None:
        claim = partial(lifecycle.claim, run_ids=run_ids, token=token, pinned_to=self.pinned_to)
        runs: list[ClaimedRun] = []
        try:
            runs = await self.writer.commit_unleased(claim, run_ids)
            # Renewed from now on, since the journals may have to wait for a reader's thread.
            self._leases.update({(run.id, token): Lease(run.id, token, run.resumes) for run in runs})
            if any(run.parent_id is None and not run.is_replay for run in runs):
                await self._beat()  # A new job should see the caps and the workers as they are now.
            replays = [run for run in runs if run.is_replay]
            journals = await self.reader.run(lambda: load_journals(replays)) if replays else {}
        except (Exception, Interrupt):
            log.exception("Could not start %s; the sweep will try again", run_ids)
            while runs:
                del self._leases[runs.pop().id, token]
        for run_id in set(run_ids) - {run.id for run in runs}:
            self.load.remove(run_id, token)
        await asyncio.gather(*(self._execute(run, token, journals.get(run.id) or Journal(run.resumes)) for run in runs))

    async def _execute(self, run: ClaimedRun, token: str, journal: Journal) -> Ended | None:
        logs.current_run.set(run)
        lease = self._leases[run.id, token]
        try:
            outcome, output = await self._outcome(Context(self, run, lease, journal), lease)
            logs.log_ending(outcome)
            self.load.remove(run.id, token)
            return await self.writer.commit(lease, lifecycle.finish, run.wakes, outcome, output)
        except Parked as parked:
            self.writer.commit_later(lease, lifecycle.park, run.wakes, parked)
        except Interrupt as interrupt:
            self.writer.commit_later(lease, lifecycle.hand_back)
            if isinstance(interrupt, Overran):
                await self.reader.run(lambda: control.salvage(run.root_id))
        except Exception:
            log.exception("The ending of %s could not be stored; the sweep will try again", run.id)
        finally:
            del self._leases[run.id, token]
            self.load.remove(run.id, token)
        return None

    async def _outcome(self, ctx: Context, lease: Lease) -> tuple[Outcome, str | None]:
        try:
            if ctx.run.deaths >= recovery.GUILTY:
                raise RunStopped("Its worker died each time this run was executed.")
            if ctx.run.deaths >= recovery.SUSPECT:
                async with self._suspects:
                    await self.writer.commit(lease, recovery.count_attempt)
                    outcome = await PROGRAMS[ctx.run.kind].body(ctx)
            else:
                outcome = await PROGRAMS[ctx.run.kind].body(ctx)
            return outcome, None if outcome.output is None else to_json(outcome.output)
        except RunStopped as stopped:
            return stopped.outcome, None
        except Exception as error:
            log.exception("Run %s failed", ctx.run.id)
            return Outcome(status=Status.FAILED, reason=f"Internal error: {type(error).__name__}: {error}"[:500]), None
