import time

import pytest

from runs.engine.pace import FORGET_SECONDS, MIN_RATE
from tests.messages_server import Say
from tests.support.maps import map_spec


def allowance(name, remaining, limit):
    return {f"anthropic-ratelimit-{name}-remaining": remaining, f"anthropic-ratelimit-{name}-limit": limit}


@pytest.mark.parametrize(
    ("headers", "slows"),
    [
        (allowance("requests", "0", "50"), True),
        (allowance("requests", "900", "1000") | allowance("tokens", "1000", "400000"), True),
        (allowance("requests", "20", "1000") | allowance("tokens", "399000", "400000"), False),
        (allowance("requests", "few", "1000") | allowance("tokens", "0", ""), False),
    ],
)
def test_only_an_allowance_that_is_nearly_spent_sets_a_pace(api, provider, worker, headers, slows):
    provider.faults = [Say({"sev": 1}, headers=headers)]
    assert api.run(map_spec(api, 1))["status"] == "done"
    pace, now = worker._slots.pace, time.monotonic()
    assert (pace.rate(now) is not None, pace.rate(now + FORGET_SECONDS + 1)) == (slows, None)


def test_calls_are_then_spaced_out_before_any_is_rejected(api, provider, worker):
    provider.faults = [Say({"sev": 1}, headers=allowance("requests", "0", "50"))]
    api.run(map_spec(api, 1))
    spec, launched = map_spec(api, 3, reuse=False), time.monotonic()
    run = api.run(spec)
    assert time.monotonic() - launched > 0.8 * 2 / MIN_RATE
    assert [span["state"] for span in api.spans(run)] == ["done"] * 3
