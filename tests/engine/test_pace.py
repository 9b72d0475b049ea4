"""The pace against simulated limiters, in simulated time."""

import random

import pytest

from runs.engine.pace import Pace
from tests.messages_server.limiters import bucket, window


def simulate(allows, items=2000, retry_after=1.0):
    """A client that could start 500 calls a second. Returns the seconds taken and the calls rejected."""
    pace, now, rejected = Pace(), 0.3, 0
    while items:
        now += max(pace.delay(now), 0.002)
        pace.started(now)
        if allows(now):
            items -= 1
        else:
            rejected += 1
            pace.not_accepted()
            pace.pause(now, retry_after, over_limit=True)
    return now, rejected


@pytest.mark.parametrize(
    "limiter",
    [
        lambda: bucket(lambda _: 50, 50),
        lambda: bucket(lambda _: 50, 500),
        lambda: window(50, True),
        lambda: window(50, False),
    ],
    ids=["bucket", "deep bucket", "sliding window", "fixed window"],
)
def test_it_finds_the_limit_with_few_rejections(limiter):
    seconds, rejected = simulate(limiter())
    assert 2000 / seconds >= 0.85 * 50
    assert rejected < 0.02 * 2000


def test_it_recovers_when_the_limit_is_lifted():
    seconds, _ = simulate(bucket(lambda now: 10 if now < 20 else 1000, 10), items=20_000)
    assert seconds < 170


def test_stray_rejections_do_not_bring_it_to_a_crawl():
    chance = random.Random(1)
    seconds, _ = simulate(lambda now: chance.random() > 0.1, retry_after=0.01)
    assert seconds < 20
