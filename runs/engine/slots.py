"""A worker's call slots, handed out in turn to the jobs that want them."""

import asyncio
import time
from collections import deque


class Slots:
    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._taken = 0
        self._waiting: dict[str, deque[asyncio.Future[None]]] = {}
        self._not_before = 0.0

    async def acquire(self, root_id: str) -> None:
        waiter = asyncio.get_running_loop().create_future()
        self._waiting.setdefault(root_id, deque()).append(waiter)
        self._hand_out()
        await waiter

    def release(self) -> None:
        self._taken -= 1
        self._hand_out()

    def resize(self, limit: int) -> None:
        self._limit = limit
        self._hand_out()

    def slow_down(self, seconds: float) -> None:
        """The provider is busy: no call starts for this long."""
        self._not_before = max(self._not_before, time.monotonic() + seconds)
        asyncio.get_running_loop().call_later(seconds + 0.002, self._hand_out)

    def _hand_out(self) -> None:
        while self._waiting and self._taken < self._limit and time.monotonic() >= self._not_before:
            # The job at the front is served and goes to the back, so a small job never waits behind a large one.
            root_id = next(iter(self._waiting))
            queue = self._waiting.pop(root_id)
            waiter = queue.popleft()
            if queue:
                self._waiting[root_id] = queue
            if not waiter.cancelled():
                self._taken += 1
                waiter.set_result(None)
