from decimal import Decimal

import pytest

from runs.models import Dataset, ModelAlias, Saving
from tests.messages_server import Fault
from tests.support.api import nanos
from tests.support.maps import MODEL_RECIPE, map_spec, number_in, rate_by_number, tickets
from tests.support.people import restrict

EXAMPLES = "text,sev\nThe site is down,3\n"


def quoted(api, spec):
    return {saving["way"]: saving["items"] for saving in api.post("/quotes", spec)["savings"]}


def test_only_changed_items_are_paid_for(api, provider, worker, pages):
    provider.script = rate_by_number
    first = api.run(map_spec(api, 60))
    provider.requests.clear()
    next_week = tickets(60).replace("Ticket 7\n", "Ticket 107\n").replace("t9,", "renamed,") + "new,Ticket 200\n"
    second = api.run(map_spec(api, next_week, MODEL_RECIPE | {"reduce": {"sort": ["sev"]}}))

    assert sorted(map(number_in, provider.requests)) == [107, 200]
    assert second["quote"]["arithmetic"].startswith("2 items × ")
    assert [(saving["way"], saving["items"]) for saving in second["quote"]["savings"]] == [("reuse", 59)]
    rows = {row["item_id"]: (row["worker"], row["fields"]["sev"]) for row in api.results(second)}
    assert (rows["t7"], rows["t8"], rows["renamed"]) == (("model", 3), ("reused", 3), ("reused", 1))

    originals = {span["item_id"]: span for span in api.spans(first)}
    saved = nanos(first["cost_usd"]) - nanos(originals["t7"]["cost_usd"])
    assert nanos(second["output"]["savings"]["reuse"]["usd"]) == Saving.objects.get().amount == saved
    span = next(span for span in api.spans(second, "reuse") if span["item_id"] == "t8")
    page = pages.get(f"/runs/{second['id']}/?span={span['id']}").text
    assert f'id="original" href="/runs/{originals["t8"]["run_id"]}/"' in page
    assert "on 59 items" in page


def test_any_change_but_to_reduce_asks_again(api, provider, worker):
    recipe = MODEL_RECIPE | {"examples": api.upload(EXAMPLES)}
    api.run(map_spec(api, 3, recipe))
    assert "The site is down" in provider.requests[0].system

    same = [{"examples": api.upload(EXAMPLES)}, {"model": "claude-haiku-5-5"}, {"reduce": {"top": 1}}]
    different = [{"instructions": "Rate it."}, {"max_tokens": 99}, {"examples": api.upload(EXAMPLES + "Typo,1\n")}]
    assert [quoted(api, map_spec(api, 3, recipe | change)) for change in same] == [{"reuse": 3}] * 3
    assert [quoted(api, map_spec(api, 3, recipe | change)) for change in different] == [{}] * 3
    assert quoted(api, map_spec(api, 3, recipe, batch=True)) == {"reuse": 3}
    assert quoted(api, map_spec(api, 3, recipe, reuse=False)) == {}
    ModelAlias.objects.filter(name="cheap").update(model_id="claude-sonnet-5-6")
    assert quoted(api, map_spec(api, 3, recipe)) == {}


def test_failures_are_never_reused(api, provider, worker):
    bad = {0: "not JSON", 1: Fault(400, "invalid_request_error")}
    provider.script = lambda request: bad.get(number_in(request), {"sev": 1})
    assert api.run(map_spec(api, 3))["output"]["done"] == 1
    bad.clear()
    workers = {row["item_id"]: row["worker"] for row in api.results(api.run(map_spec(api, 3)))}
    assert workers == {"t0": "model", "t1": "model", "t2": "reused"}


def test_answers_about_a_restricted_dataset_stay_with_it(api, provider, worker):
    secret = map_spec(api, 2)
    restrict(Dataset.objects.get(id=secret["dataset"]))
    api.run(secret)
    api.run(map_spec(api, "id,text\nx,Ticket 50\n"))
    assert quoted(api, secret) == {"reuse": 2}

    run = api.run(map_spec(api, tickets(2) + "x,Ticket 50\n"))
    assert [saving["items"] for saving in run["quote"]["savings"]] == [1]
    assert [row["worker"] for row in api.results(run)] == ["model", "model", "reused"]


def test_next_weeks_restricted_export_reuses_answers_if_it_is_kept_to_no_more_people(
    api, provider, worker, member, viewer
):
    def kept_to(*people):
        spec = map_spec(api, 2)
        restrict(Dataset.objects.get(id=spec["dataset"]), *people)
        return spec

    api.run(kept_to(member))
    assert [quoted(api, kept_to(*people)) for people in ([], [viewer], [member, viewer])] == [{"reuse": 2}, {}, {}]
    assert api.run(kept_to(member))["cost_usd"] == "0"
    assert quoted(api, map_spec(api, 2)) == {}


def test_a_trial_sharpens_the_quote(api, provider, worker):
    recipe = MODEL_RECIPE | {
        "schema": {"type": "object", "properties": {"summary": {"type": "string"}}},
        "reduce": {"top": 1},
    }
    provider.script = lambda request: {"summary": "word " * 200}
    spec = map_spec(api, 40, recipe, reuse=False)
    before = Decimal(api.post("/quotes", spec)["expected_usd"])
    api.run(map_spec(api, 5, recipe))
    run = api.run(spec)

    assert before < Decimal(run["cost_usd"]) / 2
    assert Decimal(run["quote"]["expected_usd"]) == pytest.approx(Decimal(run["cost_usd"]), rel=Decimal("0.02"))
    assert "from 5 items in an earlier run" in run["quote"]["notes"][-1]


def test_a_correction_follows_the_reused_answer_until_it_is_undone(api, provider, worker):
    def next_week():
        run = api.run(map_spec(api, 2))
        return run, [row["fields"]["sev"] for row in api.results(run)]

    def correct(run, sev):
        api.post(f"/runs/{run['id']}/corrections", {"item_id": "t1", "fields": {"sev": sev}})

    correct(next_week()[0], 3)
    assert next_week()[1] == [1, 3]
    run, values = next_week()
    assert values == [1, 3]
    correct(run, 1)
    assert (next_week()[1], len(provider.requests)) == ([1, 1], 2)
