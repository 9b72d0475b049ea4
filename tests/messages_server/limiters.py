"""Rate limiters for a script. Each is a function of the time that says whether a request is allowed."""

from collections import deque


def bucket(rate, size):
    level, last = size, 0

    def allows(now):
        nonlocal level, last
        level, last = min(size, level + (now - last) * rate(now)), now
        level -= (allowed := level >= 1)
        return allowed

    return allows


def window(limit, sliding):
    seen = deque()

    def allows(now):
        while seen and seen[0] <= (now - 1 if sliding else int(now)):
            seen.popleft()
        if allowed := len(seen) < limit:
            seen.append(now)
        return allowed

    return allows
