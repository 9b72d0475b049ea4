"""Rankings against a golden that covers only part of the sort, or of the items."""

import pytest

from tests.support.maps import FIVE_TICKETS, RULES_RECIPE, SCHEMA
from tests.support.suites import approve, causes, change, evaluate, make_suite, set_baseline

LABELS = "id,sev\na,3\nb,2\nc,1\nd,2\ne,3\n"


def sorted_by(*sort):
    return RULES_RECIPE | {
        "schema": SCHEMA | {"properties": SCHEMA["properties"] | {"sure": {"type": "boolean"}}},
        "rules": [rule | {"set": rule["set"] | {"sure": True}} for rule in RULES_RECIPE["rules"]],
        "reduce": {"sort": sort},
    }


@pytest.mark.parametrize("sort", [["-sev", "-sure"], ["-sev"]])
def test_a_reversed_sort_fails_though_its_second_key_has_no_labels(api, worker, sort):
    suite = make_suite(api, recipe=sorted_by(*sort), items=FIVE_TICKETS, labels=LABELS)
    baseline = set_baseline(api, suite)
    assert baseline["metrics"]["top_overlap"] == 1
    assert api.get(f"/goldens/{baseline['golden_id']}")["flags"] == []

    change(api, suite, recipe=sorted_by("sev", "sure"))
    evaluation = evaluate(api, suite)
    assert (evaluation["verdict"], set(causes(evaluation).values())) == ("regression", {"reduce"})


def test_an_item_with_no_label_for_the_sort_is_ranked_on_neither_side(api, worker, pages):
    labels = "id,sev,sure\na,,no\nb,2,yes\nc,1,yes\nd,2,yes\ne,3,yes\n"
    evaluation = evaluate(api, make_suite(api, recipe=sorted_by("-sev"), items=FIVE_TICKETS, labels=labels, top=3))

    metrics = evaluation["metrics"]
    assert (metrics["top_overlap"], metrics["rank_agreement"], metrics["accuracy"]) == (1, 1, {"sev": 1, "sure": 0.8})
    assert causes(evaluation) == {"a": "misscored"}
    assert "mark extra" not in pages.get(f"/evals/{evaluation['id']}/").text


def test_items_that_leave_the_suite_are_no_regression(api, worker):
    suite = make_suite(api, recipe=RULES_RECIPE, items=FIVE_TICKETS, labels=LABELS, top=2)
    set_baseline(api, suite)
    change(api, suite, dataset=api.upload(FIVE_TICKETS.replace("a,Production is on FIRE\n", "")))

    evaluation = evaluate(api, suite)
    assert (evaluation["verdict"], evaluation["metrics"]["top_overlap"]) == ("pass", 1)


def test_hard_items_that_join_the_suite_are_no_regression(api, worker):
    suite = make_suite(api, recipe=RULES_RECIPE, items=FIVE_TICKETS, labels=LABELS, top=2)
    set_baseline(api, suite)
    change(api, suite, dataset=api.upload(FIVE_TICKETS + "f,Fire drill\ng,500 stickers\n"))
    approve(api, api.post(f"/suites/{suite['id']}/goldens", {"labels": api.upload(LABELS + "f,1\ng,1\n")}))

    evaluation = evaluate(api, suite)
    assert (evaluation["verdict"], evaluation["metrics"]["top_overlap"]) == ("pass", 0.5)
    change(api, suite, dataset=api.get(f"/suites/{suite['id']}")["dataset_id"], recipe=sorted_by("sev"))
    assert "top-2 overlap on the items that both have is 0%, under the floor of 80%" in evaluate(api, suite)["reasons"]
