"""How many calls a worker has taken on, so that it takes no more than it can soon start."""

import threading
from collections.abc import Iterable

Execution = tuple[str, str]  # A run's id and its lease token.


class Load:
    def __init__(self) -> None:
        self._calls: dict[Execution, int] = {}
        self._total = 0
        self._limit = 1
        self._changed = threading.Condition()

    def add(self, run_ids: Iterable[str], token: str, calls_each: int) -> None:
        with self._changed:
            for run_id in run_ids:
                self._total += calls_each - self._calls.get((run_id, token), 0)
                self._calls[run_id, token] = calls_each

    def remove(self, run_id: str, token: str) -> None:
        with self._changed:
            self._total -= self._calls.pop((run_id, token), 0)
            if self._has_room():
                self._changed.notify()

    def resize(self, slots: int) -> None:
        self._limit = 2 * slots

    def wait_for_room(self, seconds: float) -> bool:
        with self._changed:
            return self._changed.wait_for(self._has_room, seconds)

    def _has_room(self) -> bool:
        return self._total < self._limit
