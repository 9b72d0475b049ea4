import time
from datetime import timedelta

import pytest

from runs.engine import calls
from runs.llm.faults import Remedy
from runs.models import Run, Span
from runs.models.worker import SlowDown
from runs.service.launching import launch
from runs.service.quotes import parse_spec
from runs.tasks import own_worker, shared_worker
from swarmweb.accounts.people import first_admin
from tests.messages_server import Cut, Fault, Garbage, Say
from tests.support.api import eventually, nanos
from tests.support.maps import map_spec, number_in
from tests.support.postgres import free_port


def test_definite_rejections_are_retried_under_one_key_and_cost_nothing(api, provider, worker):
    provider.faults = [Fault(429, "rate_limit_error", retry_after=0.01), Fault(529, "overloaded_error"), Fault(500)]
    run = api.run(map_spec(api, 1))

    attempts = [(span["key"], span["attempt"], span["state"]) for span in api.spans(run)]
    assert attempts == [
        ("answer", 1, "failed"),
        ("answer", 2, "failed"),
        ("answer", 3, "failed"),
        ("answer", 4, "done"),
    ]
    assert (run["status"], run["unconfirmed_usd"], nanos(run["cost_usd"])) == ("done", "0", provider.bill)


@pytest.mark.parametrize("fault", [Cut(), Garbage(), Say({"sev": 1}, latency=30)])
def test_a_lost_reply_is_charged_its_whole_hold(api, provider, settings, fault):
    settings.CALL_TIMEOUT_SECONDS = 3 if isinstance(fault, Say) else 60
    provider.faults = [fault]
    with shared_worker():
        run = api.run(map_spec(api, 1))

    lost, answered = api.spans(run)
    assert (lost["state"], answered["state"]) == ("unconfirmed", "done")
    assert run["unconfirmed_usd"] == lost["cost_usd"] == lost["hold_usd"]
    assert provider.bill <= nanos(run["cost_usd"])


def test_one_failing_child_leaves_its_siblings_alone(api, provider, worker):
    provider.script = lambda request: Fault(500) if number_in(request) == 2 else {"sev": 1}
    run = api.run(map_spec(api, 30))
    assert (run["status"], run["output"]["done"], run["output"]["missing_ids"]) == ("done", 29, ["t2"])


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (Fault(401, "authentication_error"), "rejected the key"),
        (Fault(402, "billing_error"), "no credit"),
        (Fault(429, "rate_limit_error", code="enforced_spend_limit_reached"), "spend limit"),
    ],
)
def test_a_fault_that_needs_a_person_pauses_the_job_once(api, provider, worker, fault, cause):
    provider.script = lambda request: fault
    run = api.run(map_spec(api, 200))
    assert (run["status"], run["cost_usd"]) == ("paused", "0")
    assert cause in run["reason"]
    assert not Run.objects.filter(status="failed").exists()

    provider.script = lambda request: {"sev": 1}
    assert api.resume(run)["output"]["done"] == 200


def test_an_unreachable_provider_pauses_the_job_and_costs_nothing(api, provider, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_BASE_URL", f"http://127.0.0.1:{free_port()}")
    with shared_worker():
        run = api.run(map_spec(api, 5))
    assert (run["status"], run["cost_usd"]) == ("paused", "0")
    assert "cannot be reached" in run["reason"]


def test_a_key_that_the_provider_quotes_back_is_not_stored(api, provider, worker):
    provider.key = "another"
    run = api.run(map_spec(api, 1))
    assert "Invalid key [key]" in run["reason"]
    assert "dummy-key" not in str([*Run.objects.values(), *Span.objects.values()])


def test_after_an_outage_the_job_goes_on_by_itself_and_repeats_no_dropped_item(api, provider, worker, monkeypatch):
    monkeypatch.setattr(calls, "OUTAGE_RETRY", timedelta(0))
    monkeypatch.setitem(calls.ATTEMPTS, Remedy.SLOW_DOWN, 2)
    down = Fault(529, "overloaded_error")
    provider.script = lambda request: {0: "nonsense"}.get(n := number_in(request), down if n >= 60 else {"sev": 1})
    run = api.run(map_spec(api, 200))
    assert (run["status"], "try again by itself" in run["reason"]) == ("paused", True)

    provider.script = lambda request: {"sev": 1}
    eventually(lambda: api.get(f"/runs/{run['id']}")["status"] == "done")
    assert api.wait(run)["output"]["dropped_ids"] == ["t0"]


def test_one_workers_429_holds_back_another_and_shows_on_the_page(api, pages, provider, worker):
    provider.faults = [Fault(429, "rate_limit_error", "Too fast", retry_after=200)]
    first = api.post("/runs", map_spec(api, 1))
    eventually(SlowDown.objects.exists)
    with own_worker() as other:
        second = launch(first_admin(), parse_spec(map_spec(api, 3)), pinned_to=other.id)
        eventually(lambda: other._slots.pace.delay(time.monotonic()) > 100)

    assert len(provider.requests) == 1
    assert "Calls start again in" in pages.get(second.get_absolute_url()).text
    assert "Too fast" in pages.get(f"/runs/{first['id']}/").text
