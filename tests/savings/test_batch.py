from collections import Counter
from datetime import timedelta

import pytest

from runs.engine.batches import joining, look, tender
from runs.models import Batch, Budget
from runs.tasks import own_worker, shared_worker
from tests.messages_server import Cut, Expired, Fault, Request, Say
from tests.support.api import eventually, nanos
from tests.support.maps import map_spec, number_in, rate_by_number


@pytest.fixture(autouse=True)
def quick_looks(monkeypatch):
    monkeypatch.setattr(tender, "TICK_SECONDS", 0.02)
    monkeypatch.setattr(tender, "LONGEST_WAIT", timedelta(0))


def sizes(provider):
    return [len(batch.requests) for batch in provider.batches.made]


def launch_waiting(api, provider, count):
    provider.batches.waiting = True
    run = api.post("/runs", map_spec(api, count, batch=True))
    eventually(Batch.objects.filter(state="sent").exists)
    return run


def test_a_batch_spans_pages_holds_while_it_waits_and_costs_half(api, provider, worker, pages):
    provider.script = rate_by_number
    run = launch_waiting(api, provider, 50)
    waiting = api.get(f"/runs/{run['id']}")
    assert (waiting["status"], waiting["cost_usd"]) == ("waiting", "0")
    assert nanos(waiting["held_usd"]) == sum(nanos(span["hold_usd"]) for span in api.spans(run)) > 0
    assert "A batch of 50 calls" in pages.get(f"/runs/{run['id']}/").text

    provider.batches.waiting = False
    run = api.wait(run)
    assert (sizes(provider), provider.requests, len(api.spans(run))) == ([50], [], 50)
    assert all(row["fields"]["sev"] == int(row["item_id"][1:]) % 3 + 1 for row in api.results(run))
    assert nanos(run["cost_usd"]) == provider.bill == nanos(run["output"]["savings"]["batch"]["usd"])
    assert run["quote"]["savings"][0]["usd"] == run["quote"]["expected_usd"]
    assert 2 * nanos(run["cost_usd"]) == nanos(api.run(map_spec(api, 50, reuse=False))["cost_usd"])


def test_errored_expired_and_invalid_items_go_again(api, provider, worker):
    asked = Counter()
    once = {0: Fault(500), 1: Expired(), 2: "not JSON"}
    always = {3: Fault(529, "overloaded_error"), 4: Fault(400, "invalid_request_error", "Too long")}

    def script(request):
        asked[number := number_in(request)] += 1
        return once.pop(number, None) or always.get(number) or {"sev": 1}

    provider.script = script
    run = api.run(map_spec(api, 6, batch=True))
    assert (asked, sizes(provider)) == ({0: 2, 1: 2, 2: 2, 3: 3, 4: 1, 5: 1}, [6, 4, 1])
    assert (run["output"]["missing_ids"], nanos(run["cost_usd"])) == (["t3", "t4"], provider.bill)
    always.clear()
    assert api.resume(run)["output"]["done"] == 6


def test_a_cancelled_batch_settles_truly_and_a_resume_pays_for_nothing_twice(one_day, api, provider, worker):
    provider.batches.run_before_cancel = 10
    run = api.wait(api.post(f"/runs/{launch_waiting(api, provider, 30)['id']}/cancel"))
    assert (run["status"], run["unconfirmed_usd"], provider.batches.made[0].cancelled) == ("cancelled", "0", True)
    assert nanos(run["cost_usd"]) == provider.bill > 0
    assert set(Budget.objects.values_list("held", "spent")) == {(0, provider.bill)}

    provider.batches.waiting = False
    run = api.resume(run)
    assert (run["output"]["done"], sizes(provider), nanos(run["cost_usd"])) == (30, [30, 20], provider.bill)


def test_a_worker_that_stops_passes_on_a_cancel_first(api, provider, monkeypatch):
    with shared_worker():
        run = launch_waiting(api, provider, 3)
    monkeypatch.setattr(tender, "TICK_SECONDS", 60)
    with shared_worker():
        api.post(f"/runs/{run['id']}/cancel")
    assert provider.batches.made[0].cancelled


def test_the_next_command_settles_a_batch_that_was_cancelled_with_no_server_running(one_day, api, provider):
    with shared_worker():
        run = launch_waiting(api, provider, 3)
    assert api.post(f"/runs/{run['id']}/cancel")["held_usd"] != "0"
    with own_worker():
        assert api.wait(run)["status"] == "cancelled"
    assert set(Budget.objects.values_list("held", "spent")) == {(0, provider.bill)}


def test_holds_that_do_not_fit_together_go_in_later_batches_and_the_cap_holds(api, provider, worker):
    provider.script = lambda request: Say({"sev": 1}, output_tokens=200)
    run = api.run(map_spec(api, 25, batch=True, cap_usd="0.001"))
    assert (run["status"], len(sizes(provider)) > 2) == ("exhausted", True)
    assert nanos("0.0007") < nanos(run["cost_usd"]) == provider.bill <= nanos("0.001")
    assert api.resume(run, cap_usd="1")["output"]["done"] == sum(sizes(provider)) == 25


def test_a_long_list_is_split(api, provider, worker, monkeypatch):
    monkeypatch.setattr(joining, "MAX_REQUESTS", 10)
    assert api.run(map_spec(api, 25, batch=True))["output"]["done"] == 25
    assert sorted(sizes(provider)) == [5, 10, 10]


def test_a_lost_id_is_found_by_listing_among_look_alikes(api, provider, worker, monkeypatch):
    monkeypatch.setattr(look, "LOST_AFTER", timedelta(0))
    provider.script = lambda request: {"sev": 1} if request.schema else Expired()
    provider.batches.add({name: Request({}) for name in ("some", "other", "program")})
    provider.batches.faults = [Cut()]
    run = api.run(map_spec(api, 3, batch=True))
    assert (run["output"]["done"], sizes(provider), nanos(run["cost_usd"])) == (3, [3, 3], provider.bill)


@pytest.mark.parametrize("fault", [Fault(502), Fault(429, "rate_limit_error")])
def test_a_batch_that_never_arrived_is_sent_again(api, provider, worker, monkeypatch, fault):
    monkeypatch.setattr(look, "LOST_AFTER", timedelta(0))
    provider.batches.faults = [fault]
    assert api.run(map_spec(api, 3, batch=True))["output"]["done"] == 3
    assert sizes(provider) == [3]


def test_a_server_without_batches_pauses_the_job_and_cancel_frees_the_holds(api, provider, worker):
    provider.batches.faults = [Fault(404, "not_found_error")]
    run = api.post("/runs", map_spec(api, 3, batch=True))
    eventually(lambda: "launch without batch" in api.get(f"/runs/{run['id']}")["reason"])
    run = api.wait(api.post(f"/runs/{run['id']}/cancel"))
    assert (run["cost_usd"], sizes(provider)) == ("0", [])


def test_killed_before_the_id_came_back_the_batch_is_sent_once_and_the_ledger_equals_the_bill(provider, doomed):
    provider.batches.answers_submissions = False
    provider.script, provider.batches.waiting = rate_by_number, True
    api = doomed.api
    run = api.post("/runs", map_spec(api, 90, batch=True))
    eventually(lambda: provider.batches.made)

    doomed.kill()
    provider.batches.waiting = False
    run = api.wait(run)

    assert (run["output"]["buckets"], sizes(provider)) == ({"sev": {"1": 30, "2": 30, "3": 30}}, [90])
    assert (nanos(run["cost_usd"]), run["unconfirmed_usd"]) == (provider.bill, "0")
