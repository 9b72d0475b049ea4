import contextlib
import itertools

import pytest

from runs.engine.context import Context
from runs.models import Run
from runs.refusal import BadInput
from runs.service import channels
from runs.strategies.channel import store
from tests.messages_server import Fault, Say
from tests.support.api import eventually, nanos
from tests.support.channels import (
    TASK,
    Gate,
    cast,
    channel_spec,
    delegate_once,
    done,
    messages,
    post,
    results,
    spawn,
    wakings,
)


def ping_pong():
    """Two workers that only answer each other, and a lead that concludes only when it is told to."""
    count = itertools.count()

    def lead(waking):
        return [spawn("a"), spawn("b")] if waking.heard(TASK) else [done()] if waking.heard("Finish") else []

    return cast(lead, lambda w: [("chat_post", {"text": f"@{'b' if w.handle == 'a' else 'a'} {next(count)}"})])


def test_stalled_after_two_nudges_and_resumed_by_a_message(api, project, provider, worker):
    provider.script = cast(lambda waking: [done()] if waking.heard("Just answer") else "Hmm.")
    run = api.run(channel_spec())

    assert (run["status"], run["output"]["conclusion"], run["output"]["turns"]) == ("stalled", None, 3)
    said = [message["text"] for message in messages(api, run)]
    assert ["nudge" in text for text in said[:3]] == [False, True, True]
    assert said[3].startswith("Swarm stalled: 3 turns, 1 agent.")
    post(api, run, "Just answer.")
    run = api.wait(run)
    assert (run["status"], run["partial"], run["output"]["turns"]) == ("done", False, 4)


def test_the_turn_limit_stops_two_agents_that_answer_each_other(api, project, provider, worker):
    provider.script = ping_pong()
    run = api.run(channel_spec(max_turns=6))

    assert (run["status"], run["output"]["turns"], len(api.children(run))) == ("exhausted", 6, 6)
    assert messages(api, run)[-1]["text"] == "Swarm exhausted: 6 turns, 3 agents. It reached its limit of 6 turns."
    assert "has used 6 turns" in api.refusal(f"/runs/{run['id']}/resume", {"max_turns": 6})["detail"]
    assert "max_turn" in api.refusal(f"/runs/{run['id']}/resume", {"max_turn": 9})["detail"]
    assert api.resume(run, max_turns=8)["output"]["turns"] == 8


def test_a_workers_own_limit_stops_them_too_and_the_lead_is_asked_first(api, project, provider, worker):
    provider.script = ping_pong()
    run = api.run(channel_spec(max_worker_turns=2))
    assert (run["status"], "a worker's limit of 2 turns" in run["reason"]) == ("exhausted", True)
    assert max(len(wakings(provider, name)) for name in "ab") == 2
    assert len(wakings(provider, "lead")) == 3


def test_the_draft_is_kept_when_turns_run_out(api, project, provider, worker):
    provider.script = cast(lambda w: [spawn("scout"), done("So far.")] if w.heard(TASK) else [done()])
    run = api.run(channel_spec(max_turns=2))
    assert (run["status"], run["partial"], run["output"]["conclusion"]) == ("exhausted", True, "So far.")
    assert api.resume(run)["output"]["conclusion"] == "It is a sum."


def test_time_runs_out_in_mid_turn_and_a_resume_goes_on_with_that_turn(api, project, provider, quick_sweeps, worker):
    gate = Gate()
    provider.script = cast(lambda waking: gate.then([done()]))
    run = api.post("/runs", channel_spec(max_minutes=0.002))
    eventually(lambda: api.get(f"/runs/{run['id']}")["status"] == "exhausted")
    gate.opened.set()
    assert "minutes ran out" in api.wait(run)["reason"]
    assert (api.resume(run, max_minutes=5)["output"]["turns"], len(provider.requests)) == (1, 1)


def test_the_cap_holds_and_a_higher_one_repeats_nothing(api, project, provider, worker):
    usual = cast(delegate_once)

    async def wordy(request):
        answer = await usual(request)
        return Say(tools=getattr(answer, "tools", []), output_tokens=6000)

    provider.script = wordy
    run = api.run(channel_spec(max_agents=2, cap_usd="0.2"))
    assert (run["status"], "the job's cap" in run["reason"]) == ("exhausted", True)
    assert 0 < provider.bill <= nanos("0.2")

    run = api.resume(run, cap_usd="1")
    assert (run["status"], run["output"]["turns"], len(provider.requests)) == ("done", 3, 5)


def test_a_lead_whose_turns_keep_failing_fails_the_swarm(api, project, provider, worker):
    provider.script = lambda request: Fault(400, message="Too odd")
    run = api.run(channel_spec())
    assert (run["status"], run["output"]["turns"], "Too odd" in run["reason"]) == ("failed", 3, True)
    provider.script = cast(lambda waking: [done()] if waking.heard(TASK) else [])
    assert api.resume(run)["status"] == "done"


def test_a_post_while_the_lead_is_concluding_refuses_its_done(api, project, provider, worker):
    gate = Gate()
    provider.script = cast(lambda waking: [done("With tax.")] if waking.heard("tax") else gate.then([done()]))
    run = api.post("/runs", channel_spec())
    gate.wait()
    post(api, run, "Mind the tax.")
    gate.opened.set()

    assert api.wait(run)["output"]["conclusion"] == "With tax."
    assert "unread messages. Your draft is kept." in results(provider)[0]


@pytest.mark.parametrize(
    ("ending", "moment", "is_taken"),
    [("done", "before it closes", True), ("done", "after it closes", False), ("stalled", "after it closes", True)],
)
def test_a_post_that_races_with_the_ending_is_answered_or_refused(
    api, admin, project, provider, worker, monkeypatch, ending, moment, is_taken
):
    taken, change = [], Context.change

    def race(run_id, is_due):
        if is_due(store.load(run_id)) and not taken:
            taken.append(False)
            with contextlib.suppress(BadInput):
                channels.post(admin, Run.objects.get(id=run_id), channels.NewMessage(text="Mind the tax."))
                taken[0] = True

    async def change_with_a_race(ctx, work):
        """The post lands just before the write that closes the board, or between that and the run's end."""
        if moment == "before it closes":
            await ctx.read(lambda: race(ctx.run.id, lambda board: board.concluded))
        result = await change(ctx, work)
        await ctx.read(lambda: race(ctx.run.id, lambda board: board.ending))
        return result

    monkeypatch.setattr(Context, "change", change_with_a_race)
    provider.script = cast(lambda w: [done("With tax.")] if w.heard("tax") else [done()] * (ending == "done"))
    run = api.run(channel_spec())

    assert taken == [is_taken]
    assert (run["status"], run["output"]["conclusion"]) == ("done", "With tax." if is_taken else "It is a sum.")
    assert [message["text"] for message in messages(api, run)].count("Mind the tax.") == is_taken
    assert sum(waking.heard("tax") for waking in wakings(provider, "lead")) == is_taken
