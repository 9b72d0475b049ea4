"""A real server and a real model, at temperature 0. Its exact words may differ between machines."""

import time

import pytest

from runs.llm.reply import Reply
from runs.models import Span
from runs.strategies.research import agents
from tests.llama.conftest import CONTEXT
from tests.support.api import ACTIVE, eventually
from tests.support.projects import make_project
from tests.support.research import FILES, spec

pytestmark = pytest.mark.timeout(600)

RECIPE = {
    "instructions": 'Is it about money? For "Refund me" reply {"money": true}. For "Nice logo" reply {"money": false}.',
    "schema": {"type": "object", "required": ["money"], "properties": {"money": {"type": "boolean"}}},
    "max_tokens": 16,
    "reduce": {"buckets": ["money"]},
}


def patiently(api, launch):
    """A real model is slow on a busy machine."""
    run = api.post("/runs", launch)
    eventually(lambda: time.sleep(0.5) or api.get(f"/runs/{run['id']}")["status"] not in ACTIVE, timeout=500)
    return api.wait(run)


def test_a_map_accounts_for_good_replies_bad_replies_and_an_item_past_the_window(api, llama, worker):
    items = f"id,text\na,Refund me\nb,Write me a long poem\nlong,{'7' * CONTEXT}\n"
    run = patiently(api, {"kind": "map", "dataset": api.upload(items.encode()), "recipe": RECIPE})

    rows = {row["item_id"]: row for row in api.results(run)}
    assert (run["status"], run["partial"], run["cost_usd"]) == ("done", True, "0")
    assert (rows["long"]["status"], "context size" in rows["long"]["reason"]) == ("missing", True)
    for row in (rows["a"], rows["b"]):
        if row["status"] == "done":
            assert isinstance(row["fields"]["money"], bool)
        else:
            assert (row["status"], "after one repair" in row["reason"]) == ("dropped", True)
    answered = [span for span in api.spans(run) if span["state"] == "done"]
    assert {span["item_id"] for span in answered} == {"a", "b"}
    assert all(span["input_tokens"] and span["output_tokens"] for span in answered)


def test_a_reader_makes_a_tool_round_trip_and_its_bad_report_is_not_an_answer(api, admin, llama, worker, monkeypatch):
    # This model rambles until it is stopped.
    monkeypatch.setattr(agents, "UNCOUNTED_TOKENS", 0)
    monkeypatch.setattr(agents, "TOKENS_PER_WORD", 1)
    monkeypatch.setattr(agents, "SINGLE_READER_TURNS", 2)
    make_project(admin, {"app/retry.py": FILES["app/retry.py"]})
    run = patiently(api, spec(question="Where is the retry delay set?", single_reader=True, contract={"max_words": 50}))

    first, second, *_ = Span.objects.filter(kind="model").order_by("id")
    [use] = Reply.model_validate(first.reply).blocks("tool_use")
    [result] = second.request["messages"][1]["content"]
    assert (use["name"], result["tool_use_id"]) == ("search", use["id"])
    assert "RETRY_DELAY_SECONDS = 7" in result["content"]
    assert second.state == "done"
    assert second.usage.prompt > first.usage.prompt + len(result["content"]) // 8

    assert (run["status"], run["output"]["claims"]) == ("failed", [])
    assert "No usable answer" in run["reason"]
