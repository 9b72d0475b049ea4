import pytest

from runs.strategies.map_reduce.fan_out import child_key
from tests.messages_server import Fault, Say
from tests.support.api import nanos
from tests.support.maps import MODEL_RECIPE, map_spec, number_in, rate_by_number


def test_each_worker_sees_one_item_and_has_no_tools(api, provider, worker):
    provider.script = rate_by_number
    run = api.run(map_spec(api, 5))

    assert sorted(request.first for request in provider.requests) == [f"Ticket {n}" for n in range(5)]
    assert all(not request.tools and request.body["thinking"] == {"type": "disabled"} for request in provider.requests)
    assert [row["item_id"] for row in run["output"]["top"]] == ["t2", "t1", "t4"]


def test_every_span_names_its_parent_child_and_item(api, provider, worker):
    run = api.run(map_spec(api, 3))

    children = api.children(run)
    assert [child["key"] for child in children] == [child_key(run["id"], f"t{n}") for n in range(3)]
    assert [(span["parent_run_id"], span["run_id"], span["item_id"]) for span in api.spans(run)] == [
        (run["id"], child["id"], child["item_id"]) for child in children
    ]


def test_the_ledger_equals_the_bill_with_cache_tokens(api, provider, worker):
    run = api.run(map_spec(api, 60, MODEL_RECIPE | {"instructions": "Rate the ticket with care. " * 300}))

    spans = api.spans(run)
    assert nanos(run["cost_usd"]) == sum(nanos(span["cost_usd"]) for span in spans) == provider.bill
    assert sum(span["cache_read_tokens"] for span in spans) > 0
    assert sum(span["cache_write_tokens"] for span in spans) > 0


def test_the_ledger_equals_the_bill_of_a_workspace_that_keeps_inference_in_the_us(api, provider, worker):
    provider.script = lambda request: Say(rate_by_number(request), output_tokens=4000, usage={"inference_geo": "us"})
    run = api.run(map_spec(api, 3, MODEL_RECIPE | {"max_tokens": 4001}))

    assert (run["status"], nanos(run["cost_usd"])) == ("done", provider.bill)
    assert "savings" not in run["output"]


@pytest.mark.parametrize(
    ("bad", "reason"),
    [
        ("Very urgent!", "not JSON"),
        ("", "not JSON"),
        ({"sev": 7}, "sev: 7 is greater"),
        (Say({"sev": 1}, stop_reason="max_tokens"), "cut off"),
        (Say(stop_reason="refusal"), "refused"),
    ],
)
def test_an_invalid_reply_gets_one_repair_and_is_then_dropped(api, provider, worker, bad, reason):
    provider.script = lambda request: bad if request.turn + number_in(request) < 3 else {"sev": 2}
    run = api.run(map_spec(api, 3))

    rows = {row["item_id"]: row for row in api.results(run)}
    assert [rows[item]["status"] for item in ("t0", "t1", "t2")] == ["dropped", "done", "done"]
    assert reason in rows["t0"]["reason"]
    assert len(provider.requests) == 5
    assert (run["status"], run["partial"], nanos(run["cost_usd"])) == ("done", True, provider.bill)


def test_resume_asks_again_only_for_dropped_and_missing_items(api, provider, worker):
    answers = {3: "nonsense", 30: Fault(400, "invalid_request_error", "prompt is too long")}
    provider.script = lambda request: answers.get(number_in(request), {"sev": 1})
    run = api.run(map_spec(api, 45))
    assert (run["output"]["dropped_ids"], run["output"]["missing_ids"]) == (["t3"], ["t30"])

    answers.clear()
    provider.requests.clear()
    run = api.resume(run)
    assert sorted(map(number_in, provider.requests)) == [3, 30]
    assert (run["status"], run["partial"], run["output"]["done"]) == ("done", False, 45)


def test_a_model_that_must_think_gets_an_allowance(api, provider, worker):
    run = api.run(map_spec(api, 2, MODEL_RECIPE | {"model": "smart", "max_tokens": 20}))
    assert (run["output"]["done"], nanos(run["cost_usd"])) == (2, provider.bill)


def test_awkward_text_reaches_the_model_unchanged(api, provider, worker):
    text = "100% {braces} \\u0000 \0 😀"
    assert api.run(map_spec(api, f"id,text\n1,{text}\n"))["status"] == "done"
    assert provider.requests[0].first == text
