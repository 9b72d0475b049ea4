"""Blocking work, such as a query or a parse, on threads so that the event loop keeps its leases alive."""

import asyncio
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from django.db import connection

from runs.engine.outages import is_outage
from runs.engine.outcomes import HandedBack

T = TypeVar("T")
THREADS = 6
RECONNECTS = 3


class Reader:
    def __init__(self) -> None:
        self._threads = ThreadPoolExecutor(THREADS, "reader")

    def run(self, work: Callable[[], T]) -> asyncio.Future[T]:
        return asyncio.get_running_loop().run_in_executor(self._threads, _reconnecting, work)

    def close(self) -> None:
        # A connection can be closed only by its own thread, and the barrier gives each thread one turn.
        everyone = threading.Barrier(THREADS, timeout=5)

        def close_own() -> None:
            connection.close()
            everyone.wait()

        for _ in range(THREADS):
            self._threads.submit(close_own)
        self._threads.shutdown(wait=False)


def _reconnecting(work: Callable[[], T]) -> T:
    """An outage of the database is not the run's fault, so it never fails one."""
    for attempt in range(RECONNECTS):
        try:
            return work()
        except Exception as error:
            if not is_outage(error):
                raise
            connection.close()
            time.sleep(attempt)
    raise HandedBack
