from decimal import Decimal

import pytest

from runs.models import ModelPrice, Run
from tests.messages_server import Say
from tests.support.maps import MODEL_RECIPE, RULES_RECIPE, map_spec


def refusal_of(api, spec):
    quote = api.post("/quotes", spec)
    refusal = api.refusal("/runs", spec)
    assert (quote["allowed"], quote["code"], quote["reason"]) == (False, refusal["code"], refusal["detail"])
    assert not Run.objects.exists()
    return refusal


def test_at_two_cents_a_child_twenty_launch_and_fifty_are_refused(api, provider):
    ModelPrice.objects.create(model_id="claude-haiku-5-5", input=0, output=2000)
    recipe = MODEL_RECIPE | {"max_tokens": 10}

    refusal = refusal_of(api, map_spec(api, 50, recipe, cap_usd="0.50"))
    assert refusal["code"] == "cost_cap"
    assert (
        "50 items × $0.02 + $0 reduce = $1.00, which is over the cap of $0.50. 25 items would fit" in refusal["detail"]
    )
    assert api.post("/runs", map_spec(api, 20, recipe, cap_usd="0.50"))["quote"]["expected_usd"] == "0.4"


def test_the_quote_says_how_many_pages(api):
    quote = api.post("/quotes", map_spec(api, 200, RULES_RECIPE))
    assert (quote["children"], quote["pages"], quote["allowed"]) == (200, 10, True)
    assert "200 items are 10 pages of 20" in quote["notes"][0]


def test_with_paging_off_twenty_one_items_are_refused(api):
    assert refusal_of(api, map_spec(api, 21, RULES_RECIPE, paging=False))["code"] == "fan_out_cap"
    assert api.post("/quotes", map_spec(api, 20, RULES_RECIPE, paging=False))["allowed"]


@pytest.mark.parametrize(
    ("change", "options", "code"),
    [
        ({"reduce": None}, {}, "no_reduce"),
        ({"tools": ["write_file"]}, {}, "write_tools"),
        ({"model": "unheard-of"}, {}, "unpriced_model"),
        ({}, {"cap_usd": "5.01"}, "cost_cap"),
        ({"max_tokens": 60_000}, {"cap_usd": "0.01"}, "cost_cap"),
    ],
)
def test_refusals(api, provider, change, options, code):
    assert refusal_of(api, map_spec(api, 3, MODEL_RECIPE | change, **options))["code"] == code


def test_a_model_worker_is_refused_without_a_provider(api):
    assert refusal_of(api, map_spec(api, 3))["code"] == "no_model"


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"columns": ["body"]}, "reads the column “body”"),
        ({"reduce": {"sort": ["-urgency"]}}, "sorts by “urgency”"),
        ({"reduce": {"sort": ["sev"], "order": {"sev": ["2", "1"]}}}, "“sev” sorts by size"),
        ({"rules": [{"match": "(", "set": {}}]}, "not a valid pattern"),
        ({"schema": {"type": "thing"}}, "not a valid JSON schema"),
        (
            {"schema": {"type": "object", "properties": {"a": {"type": "object"}}}},
            "“a” is an object with no properties",
        ),
        ({"schema": {"type": "object", "properties": {"a": {"$ref": "#"}}}}, "refers to itself"),
        ({"instruction": "typo"}, "instruction: Extra inputs"),
    ],
)
def test_a_bad_recipe_is_told_why(api, provider, change, cause):
    refusal = api.refusal("/runs", map_spec(api, 3, MODEL_RECIPE | change))
    assert refusal["code"] == "bad_input"
    assert cause in refusal["detail"]


def test_the_worst_case_covers_full_length_replies_and_repairs(api, provider, worker):
    provider.script = lambda request: Say("x" * 5000, output_tokens=10**6)
    run = api.run(map_spec(api, 10))
    assert Decimal(run["quote"]["expected_usd"]) < Decimal(run["cost_usd"]) <= Decimal(run["quote"]["worst_usd"])
