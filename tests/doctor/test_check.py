import pytest

from runs.models import ModelAlias, Run
from runs.service.doctor import examine_setup, findings_of
from tests.messages_server import Say
from tests.support.api import nanos
from tests.support.checks import capable


def states(run):
    return [(finding.name.partition(" · ")[0], finding.state) for finding in findings_of(Run.objects.get(id=run["id"]))]


def test_every_feature_is_tried_and_paid_for_on_the_ledger(api, provider, worker):
    provider.script = capable
    api.caps(allow_web=True)
    run = api.run({"kind": "check"})

    assert (run["status"], run["output"]) == ("done", {"passed": 8, "failed": []})
    assert len(provider.batches.made) == 1
    assert 0 < provider.bill <= nanos(run["cost_usd"]) <= provider.bill + 10  # Each call is rounded up.
    assert nanos(run["cost_usd"]) <= nanos(run["quote"]["worst_usd"])


def test_a_server_that_ignores_features_fails_those_alone(api, provider, worker):
    provider.script = lambda request: Say("ready", usage={"cache_read_input_tokens": 0})
    run = api.run({"kind": "check", "features": ["reply", "schema", "tools", "cache"], "models": ["cheap"]})

    assert run["status"] == "failed"
    assert [state for _, state in states(run)] == ["pass", "failed", "failed", "failed"]


def test_the_web_is_tried_only_where_it_is_allowed(api, provider):
    assert api.post("/quotes", {"kind": "check"})["children"] == 7
    assert api.refusal("/runs", {"kind": "check", "features": ["web"]})["code"] == "web_off"
    assert "The features are" in api.refusal("/runs", {"kind": "check", "features": ["vision"]})["detail"]


def test_a_model_that_the_provider_lacks_is_the_one_blamed(api, provider, worker):
    del provider.prices["claude-sonnet-5-6"]
    run = api.run({"kind": "check", "features": ["reply", "schema"]})
    assert states(run) == [("A reply", "pass"), ("A reply", "failed"), ("Structured replies", "skipped")]


def test_the_settings_page_checks_once_for_a_double_click_and_hides_the_key(pages, api, provider, worker):
    provider.key = "another key"
    for _ in range(2):
        pages.post("/settings/", {"connection": "same-page"})
        (run,) = api.all("/runs")
        api.wait(run)

    page = pages.get("/settings/").text
    assert "The provider rejected the key" in page
    assert provider.environment["ANTHROPIC_API_KEY"] not in page

    provider.key = None
    pages.post("/settings/", {"connection": "next-page"})
    assert [api.wait(run)["status"] for run in api.all("/runs")] == ["done", "cancelled"]


@pytest.mark.parametrize(
    ("url", "state", "said"),
    [
        ("http://me:hunter2@127.0.0.1:1", "pass", "http://127.0.0.1:1, with no key."),
        ("127.0.0.1:1", "failed", "must begin with http"),
        ("http://127.0.0.1:1/v1/", "failed", "Leave /v1 off"),
    ],
)
def test_the_address_is_examined(admin, monkeypatch, url, state, said):
    monkeypatch.setenv("ANTHROPIC_BASE_URL", url)
    finding = examine_setup()[0]
    assert finding.state == state
    assert said in finding.detail


def test_an_unpriced_alias_fails_and_a_missing_key_does_not(admin):
    ModelAlias.objects.filter(name="cheap").update(model_id="my-own")
    assert [finding.name for finding in examine_setup() if finding.state == "failed"] == ["Model “cheap”"]


def test_the_command_sends_nothing_unless_asked(provider, command):
    assert command("doctor").exit_code == 0
    assert provider.requests == []

    provider.key = "another key"
    wrong = command("doctor", "--calls")
    assert wrong.exit_code == 1
    assert "FAILED A reply · claude-haiku-5-5: The provider rejected the key" in wrong.stdout
