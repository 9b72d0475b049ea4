from collections import Counter

import pytest

from runs.engine.outcomes import LeaseLost
from runs.models import Run
from runs.strategies.map_reduce.run import results_so_far
from runs.tasks import shared_worker
from tests.support.api import eventually, nanos
from tests.support.maps import RULES_RECIPE, map_spec, number_in
from tests.support.timing import hold_replies


def launch_and_cancel(api, provider):
    """Returns with calls still out, which end when the event is set."""
    go_on = hold_replies(provider, after=45)
    run = api.post("/runs", map_spec(api, 300))
    eventually(lambda: len(provider.requests) > 45)
    return api.post(f"/runs/{run['id']}/cancel"), go_on


def test_cancel_reaches_every_descendant_and_keeps_what_is_done(api, provider, worker):
    run, go_on = launch_and_cancel(api, provider)
    go_on.set()
    run = api.wait(run)

    assert (run["status"], run["partial"]) == ("cancelled", True)
    assert set(Run.objects.values_list("status", flat=True)) == {"done", "cancelled"}
    assert 0 < run["output"]["done"] == 300 - run["output"]["missing"] < 300
    assert (run["unconfirmed_usd"], nanos(run["cost_usd"])) == ("0", provider.bill)


def test_resuming_while_calls_are_still_out_repeats_none(api, provider, worker):
    run, go_on = launch_and_cancel(api, provider)
    api.post(f"/runs/{run['id']}/resume", {})
    go_on.set()
    assert api.wait(run)["output"]["done"] == 300
    assert Counter(map(number_in, provider.requests)) == Counter(range(300))


def test_a_late_reduce_does_not_replace_the_results_of_a_resume(api, worker):
    run = api.run(map_spec(api, 3, RULES_RECIPE))
    before_the_resume = Run.objects.get(id=run["id"])
    Run.objects.filter(id=run["id"]).update(resumes=1)
    Run.objects.filter(kind="item").update(status="cancelled", output=None)

    with pytest.raises(LeaseLost):
        results_so_far(before_the_resume)
    assert [row["status"] for row in api.all(f"/runs/{run['id']}/results")] == ["done"] * 3


def test_a_queued_run_can_be_cancelled_with_no_worker(api):
    run = api.post("/runs", map_spec(api, 3, RULES_RECIPE))
    cancelled = api.post(f"/runs/{run['id']}/cancel")
    assert (cancelled["status"], cancelled["output"]["missing"]) == ("cancelled", 3)
    assert api.post(f"/runs/{run['id']}/cancel") == cancelled


def test_cancelling_one_page_lets_the_others_finish(api, provider, worker):
    go_on = hold_replies(provider)
    run = api.post("/runs", map_spec(api, 200))
    last_page = eventually(lambda: api.children(run))[-1]
    api.post(f"/runs/{last_page['id']}/cancel")
    go_on.set()
    run = api.wait(run)
    assert (run["status"], run["output"]["done"], run["output"]["missing"]) == ("done", 180, 20)


def test_a_worker_that_is_stopped_hands_its_runs_back_with_nothing_lost(api, provider):
    provider.latency = 0.1
    with shared_worker():
        run = api.post("/runs", map_spec(api, 150))
        eventually(lambda: len(provider.requests) > 30)
    with shared_worker():
        run = api.wait(run)
    assert (run["output"]["done"], len(provider.requests), run["unconfirmed_usd"]) == (150, 150, "0")
