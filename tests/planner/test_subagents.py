import asyncio

import pytest

from runs.models import Run
from tests.messages_server import Fault, Say
from tests.support.agents import PLANNER, POINTS, SYNTHESIS, events_of, launch_of, play_planner, save_agent, tasks
from tests.support.api import eventually, nanos
from tests.support.timing import until

pytestmark = pytest.mark.usefixtures("worker")
DONE = {"text": "Done."}


def errors_seen(provider):
    return [result["content"] for sent in provider.requests for result in sent.tool_results if result.get("is_error")]


def always_delegating(request):
    return tasks("deep", "Go on.") if request.turn == 1 else DONE


def test_the_shipped_planner_gives_the_event_sequence_and_two_children(api, provider):
    async def side_by_side(request):
        await until(lambda: "Half" not in request.first or provider.most_in_flight == 2)
        return play_planner(request)

    provider.script = side_by_side
    run = api.run(PLANNER)

    assert (run["status"], run["partial"], run["output"]) == ("done", False, SYNTHESIS)
    children = api.children(run)
    assert [(c["label"], c["parent_run_id"], c["output"]) for c in children] == [(n, run["id"], POINTS) for n in "12"]
    events = events_of(api, run)
    assert [event["kind"] for event in events] == [
        *("run_start", "input_validated", "turn_start"),
        *("tool_call_start", "tool_call_start", "subagent_start", "subagent_start"),
        *("subagent_end", "subagent_end", "tool_call_end", "tool_call_end"),
        *("turn_start", "assistant_text", "output_validated", "run_end"),
    ]
    ends = {(e["child_run_id"], e["agent_id"], e["status"]) for e in events if e["kind"] == "subagent_end"}
    assert ends == {(child["id"], "researcher", "done") for child in children}
    assert nanos(run["cost_usd"]) == provider.bill <= nanos(run["quote"]["worst_usd"])


def test_its_single_agent_form_has_no_task_tool(api, provider):
    provider.script = play_planner
    run = api.run(PLANNER | {"single_agent": True})
    assert (run["output"], run["quote"]["children"], provider.requests[0].tools) == (SYNTHESIS, 0, [])


def test_a_breach_of_the_allowlist_is_a_tool_error_on_the_timeline(api, provider):
    provider.script, provider.faults = play_planner, [tasks("planner", "Plan it.")]
    run = api.run(PLANNER)

    assert (run["status"], api.children(run)) == ("done", [])
    assert errors_seen(provider) == ["“planner” is not allowed. You may call: researcher."]
    [end] = [event for event in events_of(api, run) if event["kind"] == "tool_call_end"]
    assert (end["is_error"], end["tool"], end["result"]) == (True, "task", errors_seen(provider)[0])


@pytest.mark.parametrize(
    ("top", "child", "admins", "labels"),
    [(2, 8, 8, ["1", "1:1"]), (1, 8, 8, ["1"]), (8, 8, 2, ["1", "1:1"]), (8, 1, 8, ["1", "1:1"])],
)
def test_the_tightest_depth_above_a_run_binds_it(api, provider, top, child, admins, labels):
    api.caps(max_depth=admins)
    save_agent(api, "deep", ["deep"], depth=child)
    save_agent(api, "top", ["deep"], depth=top)
    provider.script = always_delegating
    run = api.run(launch_of("top"))

    assert run["status"] == "done"
    assert list(Run.objects.exclude(id=run["id"]).order_by("id").values_list("label", flat=True)) == labels
    [error] = errors_seen(provider)
    assert "depth limit" in error


@pytest.mark.parametrize("agent", ["five", "above"])
def test_five_calls_at_fan_out_two_never_run_three_children(api, provider, agent):
    save_agent(api, "leaf")
    save_agent(api, "five", ["leaf"], fan_out=2 if agent == "five" else 5)
    save_agent(api, "above", ["five"], depth=2, fan_out=2)
    first_turns = {"above": tasks("five", "Go."), "five": tasks("leaf", *"abcde")}

    async def script(request):
        await until(lambda: request.system != "leaf" or provider.most_in_flight >= 2)
        return (request.turn == 1 and first_turns.get(request.system)) or DONE

    provider.script, provider.latency = script, 0.05
    assert api.run(launch_of(agent))["status"] == "done"

    leaves = Run.objects.filter(role="leaf")
    assert [leaf.status for leaf in leaves] == ["done"] * 5
    assert max(sum(other.started_at <= leaf.started_at < other.finished_at for other in leaves) for leaf in leaves) == 2
    assert provider.most_in_flight <= 2


def test_the_admins_limit_counts_the_whole_tree(api, provider):
    api.caps(max_children=3)
    save_agent(api, "deep", ["deep"], depth=2)
    provider.script = lambda request: tasks("deep", "a", "b") if request.turn == 1 else DONE
    assert api.run(launch_of("deep"))["status"] == "done"
    assert Run.objects.count() == 1 + 3
    assert sum("3 subagents in all" in error for error in errors_seen(provider)) == 3


def test_a_failed_child_spares_its_sibling_and_a_resume_redoes_only_it(api, provider):
    provider.script = lambda r: Fault(400, "invalid_request_error") if r.first == "Half 2?" else play_planner(r)
    run = api.run(PLANNER)
    assert (run["status"], run["partial"]) == ("done", True)
    assert [child["status"] for child in api.children(run)] == ["done", "failed"]

    provider.script, provider.requests = play_planner, []
    run = api.resume(run)
    assert (run["partial"], len(api.children(run)), errors_seen(provider)) == (False, 2, [])
    assert [request.first for request in provider.requests] == ["Half 2?", PLANNER["input"]["question"]]


def test_children_leave_the_parent_enough_to_answer(api, provider):
    save_agent(api, "leaf")
    save_agent(api, "top", ["leaf"], fan_out=4)

    def script(request):
        if request.system == "leaf":
            return Say(DONE, output_tokens=10**6)
        return tasks("leaf", *"abcdefghijklmnopqrst") if request.turn == 1 else DONE

    provider.script = script
    run = api.run(launch_of("top", cap_usd="0.03"))
    assert (run["status"], run["partial"], run["output"]) == ("done", True, DONE)
    assert {child["status"] for child in api.children(run)} == {"done", "exhausted"}
    assert provider.bill <= nanos("0.03")


def test_cancel_reaches_every_descendant(api, provider):
    save_agent(api, "deep", ["deep"], depth=2)
    released = []

    async def script(request):
        while len(provider.requests) == 3 and not released:
            await asyncio.sleep(0.01)
        return always_delegating(request)

    provider.script = script
    run = api.post("/runs", launch_of("deep"))
    eventually(lambda: len(provider.requests) == 3)
    api.post(f"/runs/{run['id']}/cancel")
    released.append(True)
    api.wait(run)
    assert [row.status for row in Run.objects.all()] == ["cancelled"] * 3
    assert len(provider.requests) == 3
