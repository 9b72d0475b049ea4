"""Group commit: whatever arrives while one transaction commits goes into the next."""

import asyncio
import logging
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, Concatenate, ParamSpec, TypeVar

from django.db import connection

from runs.engine.lease import Lease
from runs.engine.outages import is_outage
from runs.engine.outcomes import LeaseLost
from runs.engine.transaction import Ready, Transaction, engine_transaction

log = logging.getLogger(__name__)
P = ParamSpec("P")
T = TypeVar("T")
Enqueue = Callable[[list[Ready]], None]

MAX_GROUP = 400
RECONNECT_SECONDS = 0.5


@dataclass(slots=True)
class Write:
    apply: Callable[[Transaction], Any]
    run_ids: Sequence[str]
    lease: Lease | None
    waiter: asyncio.Future[Any] | None = None
    result: Any = None
    error: BaseException | None = None

    def fail(self, error: BaseException) -> None:
        self.error = error
        if self.lease and (self.waiter is None or isinstance(error, LeaseLost)):
            self.lease.broken = True


class Writer:
    """Writes commit in the order they were submitted, so a write that nobody awaits is safe before any later one."""

    def __init__(self, enqueue: Enqueue) -> None:
        self._enqueue = enqueue
        self._thread = ThreadPoolExecutor(1, "writer")
        self._pending: list[Write] = []
        self._draining: asyncio.Task[None] | None = None
        self.closing = False

    def commit(
        self, lease: Lease, apply: Callable[Concatenate[Transaction, Lease, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> asyncio.Future[T]:
        return self._await(Write(lambda tx: apply(tx, lease, *args, **kwargs), (lease.run_id,), lease))

    def commit_later(
        self, lease: Lease, apply: Callable[Concatenate[Transaction, Lease, P], Any], *args: P.args, **kwargs: P.kwargs
    ) -> None:
        self._submit(Write(lambda tx: apply(tx, lease, *args, **kwargs), (lease.run_id,), lease))

    def commit_unleased(self, apply: Callable[[Transaction], T], run_ids: Sequence[str] = ()) -> asyncio.Future[T]:
        return self._await(Write(apply, run_ids, None))

    async def close(self) -> None:
        self.closing = True
        if self._draining:
            await self._draining
        self._thread.submit(lambda: connection.close())
        self._thread.shutdown()

    def _await(self, write: Write) -> asyncio.Future[Any]:
        write.waiter = asyncio.get_running_loop().create_future()
        self._submit(write)
        return write.waiter

    def _submit(self, write: Write) -> None:
        self._pending.append(write)
        if self._draining is None:
            self._draining = asyncio.create_task(self._drain())

    async def _drain(self) -> None:
        while self._pending:
            group, self._pending = self._pending[:MAX_GROUP], self._pending[MAX_GROUP:]
            await asyncio.get_running_loop().run_in_executor(self._thread, self._commit, group)
            for write in group:
                if write.waiter is None or write.waiter.done():
                    continue
                if write.error:
                    write.waiter.set_exception(write.error)
                else:
                    write.waiter.set_result(write.result)
            await asyncio.sleep(0)  # Those just answered may add to the next group.
        self._draining = None

    def _commit(self, group: list[Write]) -> None:
        while True:
            committing = False
            try:
                with engine_transaction() as tx:
                    _apply(tx, group)
                    committing = True
            except Exception as error:
                if not is_outage(error):
                    self._isolate(group, error)
                    return
                log.warning("The database is unavailable: %s", error)
                connection.close()
                if committing or self.closing:
                    # It may or may not have committed. The leases run out and the sweep sorts it out.
                    for write in group:
                        write.fail(LeaseLost())
                    return
                time.sleep(RECONNECT_SECONDS)
            else:
                self._enqueue(tx.ready)
                return

    def _isolate(self, group: list[Write], error: Exception) -> None:
        """One bad write must not fail the others that shared its transaction."""
        if len(group) > 1:
            for write in group:
                self._commit([write])
            return
        if group[0].waiter is None:
            log.error("A write to %s failed", group[0].run_ids, exc_info=error)
        group[0].fail(error)


def _apply(tx: Transaction, group: list[Write]) -> None:
    tx.load(run_id for write in group for run_id in write.run_ids)
    for write in group:
        try:
            write.result, write.error = write.apply(tx), None
        except LeaseLost as lost:
            write.error = lost
    tx.flush()
