import json
import re
from datetime import date, timedelta

import pytest
from django.utils import timezone

from runs.models import CapAlert, CapChange, Caps
from runs.models.budget import when_it_can_go_on
from runs.money import exact
from runs.service.alerts import send_alerts
from tests.support.api import eventually, nanos
from tests.support.maps import MODEL_RECIPE, RULES_RECIPE, map_spec, rate_by_number
from tests.support.people import api_of, pages_of
from tests.support.receiver import receiver
from tests.support.timing import hold_replies

pytestmark = pytest.mark.usefixtures("one_day")
FORM = "/admin/runs/caps/1/change/"


def submit(api, pages, **values):
    return pages.post(FORM, api.get("/caps") | {"allowed_models": ""} | values)


def start_and_hold_calls(api, provider, count=40):
    """A running job whose first two calls are out until the event is set."""
    api.caps(max_concurrent_calls=2)
    provider.script = rate_by_number
    go_on = hold_replies(provider)
    run = api.post("/runs", map_spec(api, count, reuse=False))
    eventually(lambda: provider.requests)
    return run, go_on


def test_raising_a_cap_in_the_admin_needs_a_reason_and_shows_in_the_history(api, pages):
    assert 'value="5"' in pages.get(FORM).text
    assert "Say why you are raising: day cap" in submit(api, pages, day_usd="50").text
    assert Caps.current().day_usd == 25
    submit(api, pages, day_usd="50", reason="Quarter-end triage")
    assert "Quarter-end triage" in pages.get(FORM).text
    assert [(c["cap"], c["old_value"], c["new_value"]) for c in api.all("/caps/history")] == [("day_usd", "25", "50")]


def test_saving_a_page_that_was_opened_earlier_keeps_a_pause_and_a_lower_cap(api, pages):
    inputs = re.findall(r'<input type="\w+" name="([\w-]+)" value="([^"]*)"', pages.get(FORM).text)
    api.caps(paused=True, day_usd="1")
    assert pages.post(FORM, dict(inputs) | {"max_items": 50, "reason": "Smaller jobs"}).status_code == 302
    assert [api.get("/caps")[name] for name in ("paused", "day_usd", "max_items")] == [True, "1", 50]


@pytest.mark.parametrize("bad", [{"job_usd": "-1"}, {"max_depth": 0}, {"allowed_models": "cheep"}, {"day_usd": ""}])
def test_a_bad_cap_is_not_saved(api, pages, bad):
    assert submit(api, pages, **bad, reason="Because").status_code == 200
    assert not CapChange.objects.exists()


def test_only_allowed_models_are_launched_or_resumed(api, provider):
    run = api.post("/runs", map_spec(api, 2))
    api.post(f"/runs/{run['id']}/cancel")
    api.caps(allowed_models=["smart"])
    assert api.refusal("/runs", map_spec(api, 2))["code"] == "model_not_allowed"
    assert api.refusal(f"/runs/{run['id']}/resume", {})["code"] == "model_not_allowed"
    assert api.post("/quotes", map_spec(api, 2, MODEL_RECIPE | {"model": "claude-sonnet-5-6"}))["allowed"]


def test_the_switch_pauses_running_jobs_and_they_go_on_by_themselves(api, pages, provider, worker):
    run, go_on = start_and_hold_calls(api, provider)
    api.caps(paused=True)
    go_on.set()
    assert "paused all spending" in api.wait(run)["reason"]
    assert len(provider.requests) <= 2
    assert "All spending is paused" in pages.get("/runs/").text
    assert api.refusal("/runs", map_spec(api, 2))["code"] == "paused"
    assert api.run(map_spec(api, 2, RULES_RECIPE))["status"] == "done"

    api.caps(paused=False)
    assert api.wait(run)["output"]["done"] == len(provider.requests) == 40


@pytest.mark.parametrize("cap", ["day_usd", "user_month_usd"])
def test_a_lowered_cap_binds_a_running_job_which_says_when_it_can_go_on(api, pages, provider, worker, cap):
    run, go_on = start_and_hold_calls(api, provider, 100)
    api.caps(**{cap: "0.001"})
    go_on.set()
    run = api.wait(run)
    assert run["status"] == "exhausted" and provider.bill <= nanos("0.001")
    assert "It can go on from 00:00 UTC on" in run["reason"]
    assert "has been reached" in pages.get("/").text
    api.caps(**{cap: "10"})
    assert "has been reached" not in pages.get("/").text


def test_the_next_period_begins_on_the_right_day():
    assert "1 February 2027" in when_it_can_go_on("user:1:2027-01", date(2027, 1, 31), 9, 1)
    assert "1 March 2027" in when_it_can_go_on("user:1:2027-02", date(2027, 2, 1), 9, 1)
    assert "1 January 2028" in when_it_can_go_on("day:2027-12-31", date(2027, 12, 31), 9, 1)
    assert "once an admin raises" in when_it_can_go_on("day:2027-12-31", date(2027, 12, 31), 1, 9)


def test_the_webhook_hears_of_each_threshold_once_and_is_tried_again(api, provider, worker, settings):
    provider.script = rate_by_number
    api.caps(day_usd="0.002")
    api.run(map_spec(api, 40, MODEL_RECIPE | {"max_tokens": 20}, reuse=False))
    while api.run(map_spec(api, 40, MODEL_RECIPE | {"max_tokens": 20}, reuse=False))["status"] == "done":
        pass
    with receiver() as webhook:
        settings.ALERT_WEBHOOK_URL, webhook.status = webhook.url, 503
        assert send_alerts() == send_alerts() == 0 and len(webhook.bodies) == 2
        webhook.status = 200
        CapAlert.objects.update(due_at=timezone.now() - timedelta(seconds=1))
        assert (send_alerts(), send_alerts()) == (2, 0)
    heard = [json.loads(body) for body in webhook.bodies[2:]]
    assert [(alert["cap"], alert["percent"]) for alert in heard] == [("day_usd", 80), ("day_usd", 100)]


def test_a_month_banner_is_for_that_person_and_admins(api, pages, provider, worker, member, viewer):
    provider.script = rate_by_number
    theirs = api_of(member)
    spent = nanos(theirs.run(map_spec(theirs, 20))["cost_usd"])
    api.caps(user_month_usd=exact(spent * 11 // 10_000 * 1000))
    seen = [
        "cap for member is over 80% used" in client.get("/").text
        for client in (pages, *map(pages_of, (member, viewer)))
    ]
    assert seen == [True, True, False]
