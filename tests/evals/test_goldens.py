from itertools import pairwise

import pytest

from runs.sources.field_values import FieldReader
from tests.support.api import nanos
from tests.support.maps import MODEL_RECIPE, RULES_RECIPE, SCHEMA, number_in, rate_by_number, tickets
from tests.support.suites import approve, change, evaluate, make_suite


def labels_of(api, golden):
    return {label["item_id"]: label for label in api.all(f"/goldens/{golden['id']}/labels")}


def test_a_sequential_pass_is_priced_reviewed_and_frozen(api, provider, worker):
    provider.script = lambda request: "no" if number_in(request) == 5 else rate_by_number(request)
    api.caps(max_children=4)
    suite = api.post("/suites", {"name": "s", "dataset": api.upload(tickets(9)), "recipe": MODEL_RECIPE})
    assert api.refusal(f"/suites/{suite['id']}/goldens", {"cap_usd": "0.0001"})["code"] == "cost_cap"

    golden = api.post(f"/suites/{suite['id']}/goldens", {})
    run = api.wait(golden)

    spans = sorted(api.spans(run), key=lambda span: span["started_at"])
    assert {span["model"] for span in spans} == {"claude-sonnet-5-6"}
    assert all(one["finished_at"] <= following["started_at"] for one, following in pairwise(spans))
    assert nanos(api.get(f"/goldens/{golden['id']}")["cost_usd"]) == provider.bill
    assert labels_of(api, golden)["t5"]["fields"] is None

    path = f"/goldens/{golden['id']}/labels"
    assert "maximum" in api.refusal(path, {"item_id": "t0", "fields": {"sev": 9}})["detail"]
    api.post(path, {"item_id": "t0", "fields": {"sev": "3"}})
    assert approve(api, golden)["labelled"] == 8
    labels = labels_of(api, golden)
    assert list(labels)[:3] == ["t0", "t2", "t8"]
    assert (labels["t0"]["origin"], labels["t0"]["original"]) == ("corrected", {"sev": 1})
    assert labels["t1"]["origin"] == "sequential"
    assert "never changes" in api.refusal(path, {"item_id": "t0", "fields": {"sev": 1}})["detail"]

    provider.script = rate_by_number
    api.resume(run)
    assert labels_of(api, golden) == labels
    evaluation = evaluate(api, suite)
    assert evaluation["sequential"]["accuracy"] == 7 / 8
    [miss] = evaluation["misses"]
    assert api.get(f"/runs/{run['id']}/spans/{miss['golden']['span_id']}")["cost_usd"] == miss["golden"]["cost_usd"]


def test_a_golden_is_flagged_when_things_move_on_and_a_revision_keeps_what_still_holds(api):
    suite = make_suite(api, 3, RULES_RECIPE)
    [golden] = api.all(f"/suites/{suite['id']}/goldens")
    wider = SCHEMA | {"properties": SCHEMA["properties"] | {"spam": {"type": "boolean"}}}
    items = api.upload("id,text\nt0,Ticket 0\nt1,Rewritten\nt9,New\n")
    change(api, suite, dataset=items, recipe=RULES_RECIPE | {"schema": wider, "reduce": {"sort": ["sev"]}})

    flags = " ".join(api.get(f"/goldens/{golden['id']}")["flags"])
    assert "items have changed" in flags and "schema has changed" in flags and "now sorts by sev" in flags

    revised = api.post(f"/goldens/{golden['id']}/revise")
    assert (revised["version"], revised["flags"], revised["compared"]) == (2, [], ["sev", "spam"])
    kept = {item_id: label["fields"] for item_id, label in labels_of(api, revised).items()}
    assert kept == {"t0": {"sev": 1}, "t1": None, "t9": None}
    assert len(labels_of(api, golden)) == 3


@pytest.mark.parametrize(
    ("labels", "cause"),
    [
        ("id,severity\nt0,1\n", "no column named after a field"),
        ("id,sev\nx,1\n", "labels none of the suite's items"),
        ("id,sev\nt0,high\n", "item “t0”, sev: “high” is not a whole number"),
        ("sev\n1\n2\n", "no id column"),
    ],
)
def test_labels_that_cannot_be_used_are_refused_with_the_cause(api, labels, cause):
    suite = api.post("/suites", {"name": "s", "dataset": api.upload(tickets(3)), "recipe": RULES_RECIPE})
    assert cause in api.refusal(f"/suites/{suite['id']}/goldens", {"labels": api.upload(labels)})["detail"]
    assert api.get(f"/suites/{suite['id']}/goldens")["count"] == 0
    assert "no approved golden" in api.refusal(f"/suites/{suite['id']}/evaluations", {})["detail"]


@pytest.mark.parametrize(
    ("field", "typed", "value"),
    [
        ({"type": "integer"}, " 3.0 ", 3),
        ({"type": "number"}, "-1.50", -1.5),
        ({"type": "boolean"}, "TRUE", True),
        ({"type": "boolean"}, "No", False),
        ({"enum": ["Major", "Minor"]}, "major", "Major"),
        ({"enum": [1, 2]}, "2.0", 2),
        ({"type": "string"}, "007", "007"),
        ({"type": "array", "items": {"type": "string"}}, "a, b.py; c", ["a, b.py", "c"]),
        ({"type": "array", "items": {"type": "integer"}}, "[1, 2]", [1, 2]),
    ],
)
def test_a_label_is_read_as_its_fields_type(field, typed, value):
    read = FieldReader({"properties": {"field": field}}, "field").read(typed)
    assert (read, type(read)) == (value, type(value))


def test_a_golden_ranks_choices_in_the_recipes_order(api, worker):
    values = ["now", "soon", "later"]
    recipe = {
        "worker": "rules",
        "rules": [{"match": value, "set": {"when": value}} for value in values],
        "schema": {"type": "object", "properties": {"when": {"enum": values}}},
        "reduce": {"sort": ["when"], "order": {"when": values}},
    }
    rows = "".join(f"{value},{value}\n" for value in values)
    suite = make_suite(api, recipe=recipe, items=f"id,text\n{rows}", labels=f"id,when\n{rows}", top=1)
    evaluation = evaluate(api, suite)
    assert (evaluation["metrics"]["top_overlap"], evaluation["misses"]) == (1, [])
