"""A worker's call slots, handed out in turn to the jobs that want them, at the pace that the provider allows."""

import asyncio
import time
from collections import deque

from runs.engine.pace import Pace


class Slots:
    def __init__(self, limit: int) -> None:
        self.pace = Pace()
        self.taken = 0
        self._limit = limit
        self._waiting: dict[str, deque[asyncio.Future[None]]] = {}
        self._timer: asyncio.TimerHandle | None = None
        self._closed = False

    async def acquire(self, root_id: str) -> None:
        waiter = asyncio.get_running_loop().create_future()
        self._waiting.setdefault(root_id, deque()).append(waiter)
        self._hand_out()
        await waiter

    def release(self) -> None:
        self.taken -= 1
        self._hand_out()

    def resize(self, limit: int) -> None:
        self._limit = limit
        self._hand_out()

    def close(self) -> None:
        """Lets every waiter through at once, to find that the worker is shutting down."""
        self._closed = True
        self._hand_out()

    def _hand_out(self) -> None:
        while self._waiting and (self._closed or self.taken < self._limit):
            now = time.monotonic()
            if not self._closed and (delay := self.pace.delay(now)):
                self._timer = self._timer or asyncio.get_running_loop().call_later(delay + 0.001, self._on_timer)
                return
            # The job at the front is served and goes to the back, so a small job never waits behind a large one.
            root_id = next(iter(self._waiting))
            queue = self._waiting.pop(root_id)
            waiter = queue.popleft()
            if queue:
                self._waiting[root_id] = queue
            if not waiter.cancelled():
                self.taken += 1
                self.pace.started(now)
                waiter.set_result(None)

    def _on_timer(self) -> None:
        self._timer = None
        self._hand_out()
