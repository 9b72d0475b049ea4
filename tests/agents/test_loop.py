import pytest
from pydantic import BaseModel

from runs.agents.agent import Agent
from runs.agents.loop import converse
from runs.agents.tools import MAX_TURN_BYTES, reading_tool
from runs.engine.outcomes import Outcome
from runs.llm.prices import published
from runs.refusal import BadInput
from tests.messages_server import Say
from tests.support.api import nanos
from tests.support.maps import SCHEMA
from tests.support.programs import define, start


class Length(BaseModel):
    length: int


def letters(arguments):
    if arguments.length < 0:
        raise BadInput("The length is negative.")
    return "x" * arguments.length


TOOL = reading_tool("letters", "Returns letters.", Length, letters)
HAIKU = published("claude-haiku-5-5")


@pytest.fixture
def talk(api, admin, provider, worker, monkeypatch):
    def run(cap="1", model=HAIKU, **options):
        async def body(ctx):
            report = await converse(ctx, Agent(model, "Work.", (TOOL,), SCHEMA, **{"max_turns": 5} | options), "Go.")
            return Outcome({"answer": report.answer, "short_of": report.short_of, "breach": report.breach})

        define(monkeypatch, talk=body)
        return api.wait(start(admin, "talk", cap=nanos(cap)))

    return run


def busy(request):
    return {"sev": 2} if "tool_choice" in request.body else Say(tools=[("letters", {"length": 16_000})])


def test_parallel_calls_and_their_errors_go_back_to_the_model(talk, provider):
    calls = [("letters", {"length": 3}), ("letters", {"length": -1}), ("letters", {}), ("rm", {})]
    provider.faults = [Say(tools=calls)]
    assert talk()["output"]["answer"] == {"sev": 1}

    results = provider.requests[1].tool_results
    assert [result.get("is_error", False) for result in results] == [False, True, True, True]
    assert [result["content"] for result in results[:2]] == ["xxx", "The length is negative."]


@pytest.mark.parametrize(("window", "most"), [(200_000, MAX_TURN_BYTES), (32_000, 8000)])
def test_tool_output_is_bounded(talk, provider, window, most):
    provider.faults = [Say(tools=[("letters", {"length": 10**6})] * 10)]
    assert talk(model=HAIKU.model_copy(update={"context_window": window}))["output"]["short_of"] == ""
    assert sum(len(result["content"]) for result in provider.requests[1].tool_results) <= most


@pytest.mark.parametrize(
    ("short_of", "options"),
    [
        ("turns", {}),
        ("money", {"max_turns": 50, "cap": "0.025"}),
        ("context", {"max_turns": 50, "model": HAIKU.model_copy(update={"context_window": 90_000})}),
    ],
)
def test_a_last_turn_reports_what_it_has(talk, provider, short_of, options):
    provider.script = busy
    run = talk(**options)

    assert (run["output"]["answer"], run["output"]["short_of"]) == ({"sev": 2}, short_of)
    assert "last turn" in provider.requests[-1].last
    assert provider.billed[-1]["cache_read_input_tokens"] > 0
    assert nanos(run["cost_usd"]) == provider.bill


@pytest.mark.parametrize("stop_reason", ["max_tokens", "schema_enforcement_failed"])
def test_the_tools_of_an_unusable_reply_are_not_run(api, talk, provider, stop_reason):
    provider.faults = [Say(tools=[("letters", {"length": 3})], stop_reason=stop_reason)]
    run = talk()
    assert (run["status"], api.spans(run, "tool")) == ("done", [])


@pytest.mark.parametrize("stop_reason", ["refusal", "model_context_window_exceeded"])
def test_a_stop_that_no_retry_would_help_fails_at_once(talk, provider, stop_reason):
    provider.faults = [Say(stop_reason=stop_reason)]
    assert (talk()["status"], len(provider.requests)) == ("failed", 1)


def test_a_paused_turn_is_continued(talk, provider):
    search = {"type": "server_tool_use", "id": "srvtoolu_1", "name": "web_search", "input": {}}
    provider.faults = [Say(blocks=[search], stop_reason="pause_turn")]
    assert talk()["status"] == "done"
    assert provider.requests[1].messages[-1]["role"] == "assistant"


def test_a_last_turn_can_follow_a_search_that_was_paused(talk, provider):
    search = {"type": "server_tool_use", "id": "srvtoolu_1", "name": "web_search", "input": {}}
    provider.faults = [Say(blocks=[search], stop_reason="pause_turn")]
    assert talk(max_turns=2)["output"]["short_of"] == "turns"


def test_a_reply_that_was_all_thinking_gets_its_retry(talk, provider):
    provider.faults = [Say(stop_reason="max_tokens")]
    assert talk()["output"]["answer"] == {"sev": 1}
    assert [block["type"] for block in provider.requests[1].messages[1]["content"]] == ["thinking", "text"]


def test_a_breach_gets_its_retry_and_is_then_reported(talk, provider):
    async def too_mild(answer):
        return "It is too mild."

    assert talk(check=too_mild)["output"] == {"answer": {"sev": 1}, "short_of": "", "breach": "It is too mild."}
    assert len(provider.requests) == 2
