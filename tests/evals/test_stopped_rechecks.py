"""An evaluation that is stopped while it gives a failing item its extra tries."""

import threading
from collections import Counter

import pytest

from evals.scoring.report import RECHECK_TRIES
from tests.support.api import eventually, nanos
from tests.support.maps import number_in, rate_by_number
from tests.support.suites import make_suite, set_baseline
from tests.support.timing import until

BROKEN, REPEATS = 9, 2


@pytest.mark.parametrize("stop", ["exhausted", "cancelled"])
def test_a_recheck_that_is_stopped_passes_nothing_and_goes_on_when_resumed(api, provider, worker, stop):
    provider.script = rate_by_number
    suite = make_suite(api, repeats=REPEATS)
    set_baseline(api, suite)
    one_evaluation = provider.bill
    asked, go_on = Counter(), threading.Event()

    async def noisy(request):
        asked[number := number_in(request)] += 1
        if stop == "cancelled" and asked[number] > REPEATS + 3:
            await until(go_on.is_set)
        is_wrong = number == BROKEN or (number, asked[number]) in {(3, 1), (6, 1), (6, 2)}
        return {"sev": 2} if is_wrong else rate_by_number(request)

    provider.script = noisy
    if stop == "exhausted":
        hold = max(nanos(span["hold_usd"]) for span in api.spans(api.all("/runs")[0]))
        cap = hold + one_evaluation * 3 // 2
        run = api.post(f"/suites/{suite['id']}/evaluations", {"cap_usd": f"{cap / 10**9:.9f}"})
    else:
        run = api.post(f"/suites/{suite['id']}/evaluations", {})
        eventually(lambda: asked[BROKEN] > REPEATS + 3)
        api.post(f"/runs/{run['id']}/cancel")
        go_on.set()

    assert api.wait(run)["status"] == stop
    assert REPEATS < asked[BROKEN] < REPEATS + RECHECK_TRIES
    assert api.get(f"/evaluations/{run['id']}")["verdict"] == "error"

    assert api.resume(run, cap_usd="1")["status"] == "done"
    evaluation = api.get(f"/evaluations/{run['id']}")
    assert (evaluation["verdict"], asked[BROKEN]) == ("regression", REPEATS + RECHECK_TRIES)
    assert nanos(evaluation["cost_usd"]) == provider.bill - one_evaluation
