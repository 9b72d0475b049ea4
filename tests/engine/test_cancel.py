from collections import Counter

from runs.models import Run
from runs.tasks import shared_worker
from tests.support.api import eventually, nanos
from tests.support.maps import RULES_RECIPE, map_spec, number_in


def launch_and_cancel(api, provider):
    provider.latency = 0.2
    run = api.post("/runs", map_spec(api, 300))
    eventually(lambda: len(provider.requests) > 45)
    return api.post(f"/runs/{run['id']}/cancel")


def test_cancel_reaches_every_descendant_and_keeps_what_is_done(api, provider, worker):
    run = api.wait(launch_and_cancel(api, provider))

    assert (run["status"], run["partial"]) == ("cancelled", True)
    assert set(Run.objects.values_list("status", flat=True)) == {"done", "cancelled"}
    assert 0 < run["output"]["done"] == 300 - run["output"]["missing"] < 300
    assert (run["unconfirmed_usd"], nanos(run["cost_usd"])) == ("0", provider.bill)


def test_resuming_while_calls_are_still_out_repeats_none(api, provider, worker):
    run = launch_and_cancel(api, provider)
    provider.latency = 0
    assert api.resume(run)["output"]["done"] == 300
    assert Counter(map(number_in, provider.requests)) == Counter(range(300))


def test_a_queued_run_can_be_cancelled_with_no_worker(api):
    run = api.post("/runs", map_spec(api, 3, RULES_RECIPE))
    cancelled = api.post(f"/runs/{run['id']}/cancel")
    assert (cancelled["status"], cancelled["output"]["missing"]) == ("cancelled", 3)
    assert api.post(f"/runs/{run['id']}/cancel") == cancelled


def test_cancelling_one_page_lets_the_others_finish(api, provider, worker):
    provider.latency = 0.1
    run = api.post("/runs", map_spec(api, 200))
    last_page = eventually(lambda: api.children(run))[-1]
    api.post(f"/runs/{last_page['id']}/cancel")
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
