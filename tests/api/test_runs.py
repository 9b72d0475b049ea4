import json

from runs.models import CapChange, Run, SavedRecipe
from swarmweb.accounts.models import ApiToken
from tests.support.api import Api
from tests.support.maps import RULES_RECIPE, map_spec
from tests.support.timing import reply_once_in_flight


def test_launch_answers_at_once_and_honours_an_idempotency_key(api):
    spec, key = map_spec(api, 3, RULES_RECIPE), {"Idempotency-Key": "once"}
    first = api.http.post("/runs", json=spec, headers=key)

    assert (first.status_code, first.json()["status"]) == (202, "queued")
    assert api.post("/runs", spec, headers=key)["id"] == first.json()["id"]
    assert "another spec" in api.refusal("/runs", spec | {"paging": False}, headers=key)["detail"]
    assert api.get("/runs")["count"] == 1


def test_a_launch_freezes_its_recipe(api):
    run = api.post("/runs", map_spec(api, 3, "triage-rules"))
    SavedRecipe.objects.all().delete()
    assert Run.objects.get(id=run["id"]).spec["recipe"]["rules"]


def test_events_come_in_order_as_a_list_and_as_a_stream(provider, installation):
    reply_once_in_flight(provider, 2)
    provider.latency = 0.3
    installation.serve()
    api = installation.api()
    run = api.post("/runs", map_spec(api, 2))
    with api.http.stream("GET", f"/runs/{run['id']}/events/stream") as stream:
        streamed = [json.loads(line[6:])["kind"] for line in stream.iter_lines() if line.startswith("data: ")]

    listed = [event["kind"] for event in api.all(f"/runs/{run['id']}/events")]
    assert streamed == listed == ["run_start", *["subagent_start"] * 2, *["subagent_end"] * 2, "reduce", "run_end"]


def test_bad_requests_get_a_code_and_a_detail(api):
    assert api.refusal("/runs", content="{oops")["code"] == "bad_input"
    assert "kind" in api.refusal("/runs", {"kind": "nope"})["detail"]
    assert "limit" in api.refusal("/runs?limit=1001", method="GET")["detail"]
    assert api.http.get("/runs/nope").json()["code"] == "not_found"


def test_tokens_are_required_and_stored_hashed(admin):
    token = ApiToken.issue(admin)
    assert token not in str(list(ApiToken.objects.values()))
    assert Api.in_process(token).http.get("/runs").status_code == 200
    assert Api.in_process(token + "x").http.get("/runs").status_code == 401


def test_only_admins_change_caps_and_each_change_is_recorded(api, member):
    assert api.get("/caps")["job_usd"] == "5"
    assert api.caps(job_usd="0.5", max_children=20)["job_usd"] == "0.5"
    assert list(CapChange.objects.values_list("user__username", "cap", "old_value", "new_value")) == [
        ("admin", "job_usd", "5", "0.5")
    ]
    api.caps(job_usd="8", reason="A long report")
    assert {change["new_value"]: change["reason"] for change in api.all("/caps/history")} == {
        "0.5": "",
        "8": "A long report",
    }
    assert "max_children" in api.refusal("/caps", {"max_children": 0}, method="PATCH")["detail"]
    assert Api.in_process(ApiToken.issue(member)).http.patch("/caps", json={"job_usd": "9"}).status_code == 403


def test_a_member_cannot_cancel_another_persons_run(api, member):
    run = api.post("/runs", map_spec(api, 3, RULES_RECIPE))
    assert Api.in_process(ApiToken.issue(member)).http.post(f"/runs/{run['id']}/cancel").status_code == 403
