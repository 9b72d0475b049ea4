import asyncio
from collections import Counter

from tests.support.api import eventually, nanos
from tests.support.maps import number_in, rate_by_number
from tests.support.suites import causes, make_suite


def test_an_evaluation_killed_in_its_second_repeat_ends_as_if_it_had_not_been(provider, doomed):
    killed = False

    def sent():
        return Counter(map(number_in, provider.requests))

    async def play(request):
        while sent()[number_in(request)] == 2 and not killed:
            await asyncio.sleep(0.05)
        return {"sev": 2} if number_in(request) == 0 else rate_by_number(request)

    provider.script = play
    api = doomed.api
    launched = api.post(f"/suites/{make_suite(api, 4, repeats=2)['id']}/evaluations", {})
    eventually(lambda: len(provider.requests) == 8)
    doomed.kill()
    killed = True
    run = api.wait(launched)

    evaluation = api.get(f"/evaluations/{launched['id']}")
    assert (evaluation["verdict"], causes(evaluation)) == ("pass", {"t0": "misscored"})
    assert (evaluation["metrics"]["repeats"], evaluation["metrics"]["accuracy"]) == (2, {"sev": 0.75})
    assert sent() == dict.fromkeys(range(4), 3)  # Only the calls that were out are made again.
    assert (evaluation["cost_usd"], nanos(run["held_usd"])) == (run["cost_usd"], 0)
