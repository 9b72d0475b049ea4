"""How fast calls may start. There is no limit until the provider objects; then the rate is learnt from what it took."""

from collections import deque

# After a 429 the rate drops a little, creeps back to where it was over PROBE_SECONDS, and then climbs ever faster.
BACK_OFF = 0.93
PROBE_SECONDS = 20
MIN_RATE = 2.0
# Fewer accepted calls than this say nothing about a rate.
MIN_SAMPLE = 10
# A stray 429 must not bring a job to a crawl, so the rate stays near the best that was accepted this recently.
MEMORY_SECONDS = 30
FORGET_SECONDS = 120
CATCH_UP_SECONDS = 0.04


class Pace:
    """Pure: every method is told the time."""

    def __init__(self) -> None:
        self._paused_until = float("-inf")
        self._next_start = float("-inf")
        self._rate = 0.0
        self._rate_set_at = float("-inf")
        self._accepted: deque[float] = deque(maxlen=50_000)
        self._throughputs: deque[tuple[float, float]] = deque()

    def rate(self, now: float) -> float | None:
        elapsed = max(now - self._rate_set_at, 0)
        if elapsed > FORGET_SECONDS:
            return None
        return self._rate * (1 + (1 / BACK_OFF - 1) * (elapsed / PROBE_SECONDS) ** 3)

    def delay(self, now: float) -> float:
        return max(self._paused_until - now, self._next_start - now, 0)

    def started(self, now: float) -> None:
        """A call counts as accepted from its start, since its reply may take longer than a whole cycle."""
        self._accepted.append(now)
        if rate := self.rate(now):
            self._next_start = max(self._next_start, now - CATCH_UP_SECONDS) + 1 / rate

    def nearly_spent(self, now: float) -> None:
        """The headers say that the allowance is almost gone: slow down before anything is rejected."""
        if now - self._rate_set_at > 1:
            last_second = sum(start > now - 1 for start in self._accepted)
            self._set_rate(now, min(last_second, self.rate(now) or last_second) * BACK_OFF, now)

    def not_accepted(self) -> None:
        if self._accepted:
            self._accepted.pop()

    def pause(self, now: float, seconds: float, over_limit: bool) -> None:
        """Nothing starts for so long. `over_limit` is a 429, as against a provider that is busy for everyone."""
        was_paused, until = now < self._paused_until, now + seconds
        self._paused_until = self._next_start = max(self._paused_until, until)
        if was_paused or not over_limit:
            return
        starts = [start for start in self._accepted if start > now - MEMORY_SECONDS]
        self._accepted.clear()
        if self.rate(now) is None and len(starts) < MIN_SAMPLE:
            return
        sending = now - starts[0] if starts else 0
        # What a whole cycle of sending and waiting got through is a rate that the provider does accept.
        self._throughputs.append((now, len(starts) / max(sending + seconds, 0.01)))
        # The new rate is more hopeful, because too high costs one more rejection and too low costs many seconds.
        hoped = len(starts) / max(sending, seconds, 0.01)
        self._set_rate(now, min(hoped, self.rate(now) or hoped) * BACK_OFF, until)

    def _set_rate(self, now: float, rate: float, starting: float) -> None:
        while self._throughputs and self._throughputs[0][0] < now - MEMORY_SECONDS:
            self._throughputs.popleft()
        best = max((throughput for _, throughput in self._throughputs), default=0)
        self._rate, self._rate_set_at = max(rate, 0.85 * best, MIN_RATE), starting
