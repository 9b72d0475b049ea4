from collections import Counter

from runs.models import Budget
from tests.messages_server import Say
from tests.support.api import eventually, nanos
from tests.support.maps import MODEL_RECIPE, map_spec, number_in
from tests.support.timing import hold_replies, reply_once_in_flight

LONG_REPLIES = MODEL_RECIPE | {"max_tokens": 4000}


def dear(request):
    return Say({"sev": 1}, output_tokens=3000)


def test_dear_replies_stop_at_the_cap_and_resume_repeats_nothing(api, provider, worker):
    provider.script = dear
    reply_once_in_flight(provider, 21)
    api.caps(max_concurrent_calls=50)
    run = api.run(map_spec(api, 400, LONG_REPLIES, cap_usd="0.25"))

    assert (run["status"], run["partial"]) == ("exhausted", True)
    assert 0.9 * nanos("0.25") <= provider.bill == nanos(run["cost_usd"]) <= nanos("0.25")
    assert 20 < provider.most_in_flight <= 50
    assert run["output"]["done"] == len(provider.requests) == 400 - run["output"]["missing"]
    assert "the job's cap of $0.25" in run["reason"]

    run = api.resume(run, cap_usd="1")
    assert (run["status"], run["partial"], run["output"]["done"]) == ("done", False, 400)
    assert Counter(map(number_in, provider.requests)) == Counter(range(400))
    assert nanos(run["cost_usd"]) == provider.bill


def test_a_cap_with_room_for_one_hold_at_a_time_still_finishes(api, provider, worker):
    run = api.run(map_spec(api, 20, LONG_REPLIES, cap_usd="0.003"))
    assert (run["status"], provider.most_in_flight) == ("done", 1)


def test_jobs_share_the_day_cap(one_day, api, provider, worker):
    provider.script = dear
    api.caps(day_usd="0.05")
    specs = [map_spec(api, 40, LONG_REPLIES) for _ in range(3)]
    go_on = hold_replies(provider)
    launched = [api.post("/runs", spec) for spec in specs]
    go_on.set()
    runs = [api.wait(run) for run in launched]

    assert all("today's cap" in run["reason"] for run in runs)
    assert provider.bill == Budget.objects.get(id__startswith="day:").spent <= nanos("0.05")
    assert api.refusal("/runs", specs[0])["code"] == "cost_cap"


def test_a_cost_above_its_hold_is_recorded_and_stops_the_tree(api, provider, worker):
    api.caps(max_concurrent_calls=1)
    provider.faults = [{"sev": 1}, Say({"sev": 1}, usage={"input_tokens": 90_000})]
    run = api.run(map_spec(api, 50))

    assert (run["status"], len(provider.requests), nanos(run["cost_usd"])) == ("failed", 2, provider.bill)
    assert "more than the" in run["reason"]
    assert eventually(lambda: api.get(f"/runs/{run['id']}")["output"])["done"] == 1
