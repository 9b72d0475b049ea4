"""Ways for a test to say when things happen, so that it never depends on how fast the machine is."""

import asyncio
import threading
import time
from datetime import timedelta

import pytest

from runs.engine import recovery, worker

DAY_SECONDS = 24 * 3600
LONGEST_TEST_SECONDS = 45


async def until(check):
    while not check():
        await asyncio.sleep(0.01)


def hold_replies(provider, after=0):
    """Every request but the first so many waits for the event that is returned."""
    script, go_on, answered = provider.script, threading.Event(), 0

    async def held(request):
        nonlocal answered
        if (answered := answered + 1) > after:
            await until(go_on.is_set)
        return script(request)

    provider.script = held
    return go_on


def reply_once_in_flight(provider, calls):
    """Nothing is answered until so many calls have been out together."""
    script = provider.script

    async def held(request):
        await until(lambda: provider.most_in_flight >= calls)
        return script(request)

    provider.script = held


@pytest.fixture
def quick_sweeps(monkeypatch):
    """For a test that waits for the sweep. Ask for it before `worker`."""
    monkeypatch.setattr(recovery, "UNCLAIMED_AFTER", timedelta(seconds=0.1))
    monkeypatch.setattr(worker, "BEATS_PER_LEASE", 150)


@pytest.fixture
def one_day():
    """Budgets start again at midnight UTC, so a test of them lets a midnight that is near go by first."""
    if (left := DAY_SECONDS - time.time() % DAY_SECONDS) < LONGEST_TEST_SECONDS:
        time.sleep(left + 0.1)
