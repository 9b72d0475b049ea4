from collections import Counter
from xml.etree import ElementTree

import pytest

from evals.service.suite_files import EXAMPLE
from runs.models import SavedRecipe
from tests.messages_server import Fault
from tests.support.api import nanos
from tests.support.maps import MODEL_RECIPE, RULES_RECIPE, map_spec, number_in, rate_by_number
from tests.support.suites import approve, causes, change, evaluate, make_suite, set_baseline

TICKETS = "id,text\na,Fire\nb,An invoice\nc,A typo\nd,A refund\ne,API 500\n"
LABELS = "id,sev\na,3\nb,2\nc,1\nd,2\ne,3\n"
BLIND = RULES_RECIPE | {"rules": [{"match": "fire", "set": {"sev": 3}}, *RULES_RECIPE["rules"][1:]]}
UNRANKED = RULES_RECIPE | {"reduce": {"buckets": ["sev"]}}


def test_repeats_reuse_nothing_and_each_miss_has_its_cause_and_span(api, provider, worker):
    provider.script = rate_by_number
    api.run(map_spec(api, 12))
    suite = make_suite(api, repeats=2)
    provider.requests.clear()
    baseline = set_baseline(api, suite)
    assert (len(provider.requests), baseline["verdict"], baseline["metrics"]["top_overlap"]) == (24, "pass", 1)

    faults = {0: {"sev": 2}, 1: "not JSON", 2: Fault(400, "invalid_request_error")}
    provider.script = lambda request: faults.get(number_in(request)) or rate_by_number(request)
    billed = provider.bill
    evaluation = evaluate(api, suite)

    assert causes(evaluation) == {"t0": "misscored", "t1": "dropped", "t2": "missing"}
    assert (evaluation["verdict"], evaluation["metrics"]["accuracy"]) == ("regression", {"sev": 0.75})
    assert nanos(evaluation["cost_usd"]) == provider.bill - billed
    miss = next(miss for miss in evaluation["misses"] if miss["item_id"] == "t0")
    span = api.get(f"/runs/{evaluation['run_id']}/spans/{miss['swarm']['span_id']}")
    assert (span["item_id"], span["cost_usd"]) == ("t0", miss["swarm"]["cost_usd"])
    assert miss["wrong"] == [{"field": "sev", "expected": 1, "got": 2}]
    assert api.get(f"/evaluations/{evaluation['id']}/misses", cause="dropped")["count"] == 1
    assert (
        "| dropped | broke | no valid answer |"
        in api.http.get(f"/evaluations/{evaluation['id']}/files/summary.md").text
    )


@pytest.mark.parametrize(
    ("third_try", "verdict", "said", "calls"),
    [
        ({"sev": 3}, "regression", "1 item (t9) went from always right to always wrong, and failed 30 more tries", 32),
        ({"sev": 1}, "pass", "with no loss beyond noise, but the slice", 3),
        (Fault(400, "invalid_request_error"), "pass", "but 1 item (t9) went from always right to always wrong", 3),
    ],
    ids=["broken", "unlucky", "unanswered"],
)
def test_an_item_that_fails_every_repeat_of_a_noisy_worker_is_rechecked(
    api, provider, worker, pages, third_try, verdict, said, calls
):
    provider.script = rate_by_number
    suite = make_suite(api, repeats=2)
    set_baseline(api, suite)
    asked, billed = Counter(), provider.bill

    def noisy(request):
        asked[number := number_in(request)] += 1
        if (number, asked[number]) == (9, 3):
            return third_try
        is_wrong = number == 9 or (number, asked[number]) in {(3, 1), (6, 1), (6, 2)}
        return {"sev": 2} if is_wrong else rate_by_number(request)

    provider.script = noisy
    evaluation = evaluate(api, suite)

    assert (evaluation["verdict"], asked[9], asked[6], asked[3]) == (verdict, calls, 3, 2)
    assert said in evaluation["summary"]
    assert nanos(evaluation["cost_usd"]) == provider.bill - billed
    recheck = api.all(f"/runs/{evaluation['run_id']}/children")[-1]
    assert "tried again by itself" in pages.get(f"/runs/{recheck['id']}/").text


def test_a_reversed_sort_is_blamed_on_reduce_even_when_every_item_is_in_the_top(api, worker):
    suite = make_suite(api, recipe=RULES_RECIPE, items=TICKETS, labels=LABELS, top=10)
    set_baseline(api, suite)
    change(api, suite, recipe=RULES_RECIPE | {"reduce": {"sort": ["-sev", "text"]}})
    assert evaluate(api, suite)["verdict"] == "pass"

    change(api, suite, recipe=RULES_RECIPE | {"reduce": {"sort": ["sev"]}})
    evaluation = evaluate(api, suite)
    assert (evaluation["verdict"], set(causes(evaluation).values())) == ("regression", {"reduce"})
    assert (evaluation["metrics"]["accuracy"], evaluation["metrics"]["rank_agreement"]) == ({"sev": 1}, -1)
    assert evaluation["look_at"].startswith("Look at reduce")


def test_an_item_that_loses_a_tie_at_the_cut(api, worker):
    suite = make_suite(
        api, recipe=RULES_RECIPE, items=TICKETS.replace("An invoice", "A prod invoice"), labels=LABELS, top=2
    )
    assert causes(evaluate(api, suite)) == {"b": "misscored", "e": "tie"}


def test_a_provider_that_fails_is_an_error_and_resuming_scores_it(api, provider, worker):
    provider.script = lambda request: Fault(401, "authentication_error")
    suite = make_suite(api)
    evaluation = evaluate(api, suite)
    assert (evaluation["verdict"], evaluation["misses"]) == ("error", [])
    assert "scored" in api.refusal(f"/evaluations/{evaluation['id']}/accept")["detail"]

    provider.script = rate_by_number
    api.resume(evaluation)
    assert api.get(f"/evaluations/{evaluation['id']}")["verdict"] == "pass"


def test_a_baseline_of_other_items_is_an_error_until_a_new_one_is_made(api, pages, worker):
    suite = make_suite(api, recipe=RULES_RECIPE, items=TICKETS, labels=LABELS)
    set_baseline(api, suite)
    change(api, suite, dataset=api.upload("id,text\nx,Fire\ny,A typo\n"))
    approve(api, api.post(f"/suites/{suite['id']}/goldens", {"labels": api.upload("id,sev\nx,3\n")}))
    evaluation = evaluate(api, suite)
    assert evaluation["verdict"] == "error" and "shares no labelled item" in evaluation["summary"]

    sent = pages.post(f"/evals/suites/{suite['id']}/evaluate/", {"afresh": "on", "launch": ""})
    evaluation = api.get(f"/evaluations/{api.wait({'id': sent.url.split('/')[-2]})['id']}")
    assert evaluation["verdict"] == "pass" and "no label for 1 of the items" in evaluation["notes"][0]


def test_a_floor_that_cannot_be_checked_is_refused(api, worker):
    suite = make_suite(api, recipe=None, items=TICKETS, labels=LABELS, spec={"recipe": UNRANKED}, min_top_overlap=0.8)
    assert "no ranking" in api.refusal(f"/suites/{suite['id']}/evaluations", {})["detail"]


def test_several_models_in_one_launch_name_the_cheapest_that_passes(api, provider, worker):
    provider.script = lambda request: {"sev": 1} if "haiku" in request.model else rate_by_number(request)
    suite = make_suite(api, recipe=MODEL_RECIPE | {"model": "claude-opus-5-6"})
    evaluation = evaluate(api, suite, variants=[{}, {"model": "cheap"}, {"model": "smart"}])

    variants = evaluation["variants"]
    assert [variant["verdict"] for variant in variants] == ["pass", "regression", "pass"]
    assert evaluation["cheapest_passing"] == variants[2]["id"]
    assert sum(nanos(variant["cost_usd"]) for variant in variants) == provider.bill
    assert api.get("/evaluations", open_regressions=True)["count"] == 0


def test_review_and_the_warning_before_a_large_run(api, worker):
    recipe = SavedRecipe.objects.create(name="mine", body=RULES_RECIPE)
    suite = make_suite(api, recipe="mine", items=TICKETS, labels=LABELS)
    good = set_baseline(api, suite)
    recipe.body = BLIND
    recipe.save()
    large, small = map_spec(api, 100, "mine"), map_spec(api, 5, "mine")
    assert "has changed since" in api.post("/quotes", large)["advice"][0]["text"]

    bad = evaluate(api, suite)
    assert evaluate(api, suite, use_baseline=False)["verdict"] == "pass"
    assert [one["id"] for one in api.all("/evaluations", open_regressions=True)] == [bad["id"]]
    assert [api.post("/quotes", spec)["advice"][0]["warning"] for spec in (large, small)] == [True, False]
    assert "Say why" in api.refusal(f"/evaluations/{bad['id']}/dismiss", {"note": " "})["detail"]
    api.post(f"/evaluations/{bad['id']}/dismiss", {"note": "Known"})
    assert api.all("/evaluations", open_regressions=True) == []

    set_baseline(api, suite)
    assert evaluate(api, suite)["verdict"] == "pass"
    compared = evaluate(api, suite, finished=good["id"], against=bad["id"])
    assert (compared["changes"]["sev"]["better"], compared["cost_usd"]) == (1, "0")


def test_two_finished_runs_are_compared_without_running_anything(api, worker):
    first = api.run(map_spec(api, TICKETS, RULES_RECIPE))
    second = api.run(map_spec(api, TICKETS, BLIND))
    suite = api.post(f"/runs/{first['id']}/suite")
    approve(api, api.post(f"/suites/{suite['id']}/goldens", {"run": first["id"]}))

    evaluation = evaluate(api, suite, finished=second["id"])
    assert (causes(evaluation), api.children(evaluation)) == ({"e": "misscored"}, [])


def test_a_slice_is_the_same_each_time_and_keeps_numbered_ids(api):
    dataset = api.upload("text\n" + "".join(f"Ticket {number}\n" for number in range(1, 41)))
    suites = [api.post("/suites", {"name": "s", "dataset": dataset, "size": 5, "recipe": RULES_RECIPE}) for _ in "12"]
    first, second = (api.all(f"/datasets/{suite['dataset_id']}/items") for suite in suites)
    assert first == second and len(first) == 5
    assert all(item["fields"]["text"] == f"Ticket {item['item_id']}" for item in first)


def test_suite_files_through_the_api(api, worker):
    def load(**replaced):
        names = ["tickets.csv", "recipe.toml", "golden.csv", "baseline.json"]
        files = [("files", (name, (EXAMPLE / replaced.get(name[:-5], name)).read_bytes())) for name in names]
        return api.post(
            "/suite-files", files=[("suite", ("suite.toml", (EXAMPLE / "suite.toml").read_bytes())), *files]
        )

    assert evaluate(api, load())["verdict"] == "pass"
    evaluation = evaluate(api, suite := load(recipe="careless.toml"))
    assert evaluation["verdict"] == "regression"
    assert api.get(f"/suites/{suite['id']}/goldens")["count"] == 1
    junit = ElementTree.fromstring(api.http.get(f"/evaluations/{evaluation['id']}/files/junit.xml").content)
    assert junit.get("failures") == str(1 + evaluation["changes"]["severity"]["worse"])

    outside = f'name = "x"\nitems = "{EXAMPLE}/tickets.csv"\ngolden = "golden.csv"\nrecipe = "triage-rules"\n'
    assert "not among the files" in api.refusal("/suite-files", files={"suite": ("suite.toml", outside)})["detail"]


def test_a_worker_that_is_shown_the_labels_is_pointed_out(api, worker):
    both = "id,text,Sev\na,Fire,3\nb,A typo,1\n"
    suite = make_suite(api, recipe=RULES_RECIPE, items=both, labels=both)
    assert "shown the column “Sev”" in evaluate(api, suite)["notes"][0]
    change(api, suite, recipe=RULES_RECIPE | {"columns": ["text"]})
    assert evaluate(api, suite)["notes"] == []
