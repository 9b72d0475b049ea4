"""What later swarms rely on: turns, waits, messages, shares and replays."""

import asyncio
import itertools
from datetime import timedelta

import pytest
from django.utils import timezone

from runs.engine import recovery
from runs.engine.children import Child, wake
from runs.engine.outcomes import Outcome, OutOfMoney
from runs.llm.prompt import user
from runs.models import Run, Span, StoredPrompt
from runs.tasks import changing_runs
from tests.messages_server import Say
from tests.support.api import eventually, nanos
from tests.support.programs import PROMPT, define, kids, start


async def nothing(ctx):
    return Outcome(ctx.run.spec)


def test_a_conversation_replays_without_calls_and_stores_each_message_once(api, admin, provider, worker, monkeypatch):
    async def talk(ctx):
        messages = []
        for turn in range(12):
            messages.append(user(f"Message {turn}: " + "word " * 200))
            messages.append((await ctx.call(f"turn {turn}", PROMPT, messages)).as_message())
            if turn == 5:
                await ctx.wait(await ctx.spawn(kids(1)))
        return Outcome()

    define(monkeypatch, talk=talk, kid=nothing)
    run = api.wait(start(admin, "talk"))

    assert (run["status"], len(provider.requests), nanos(run["cost_usd"])) == ("done", 12, provider.bill)
    assert max(len(span.request["messages"]) for span in Span.objects.all()) == 2
    assert StoredPrompt.objects.count() == 1


def test_a_parent_of_many_children_runs_twice_and_keeps_to_its_window(api, admin, worker, monkeypatch):
    executions, running, most = [], set(), []

    async def parent(ctx):
        executions.append(1)
        return Outcome([child.output["n"] for child in await ctx.wait(await ctx.spawn(kids(120), window=3))])

    async def kid(ctx):
        running.add(ctx.run.id)
        most.append(len(running))
        await asyncio.sleep(0.002)
        running.remove(ctx.run.id)
        return Outcome(ctx.run.spec)

    define(monkeypatch, parent=parent, kid=kid)
    assert api.wait(start(admin, "parent"))["output"] == list(range(120))
    assert (len(executions), max(most)) == (2, 3)


def test_a_parent_can_wake_on_the_first_child_and_its_end_cancels_the_rest(api, admin, worker, monkeypatch):
    async def parent(ctx):
        children = await ctx.spawn([Child("slow", "sleeper", "slow", {}), Child("quick", "kid", "quick", {})])
        if all(child.is_active for child in children):
            await ctx.wait_for_news()
        return Outcome([child.key for child in children if not child.is_active])

    async def sleeper(ctx):
        await ctx.wait_for_news()

    define(monkeypatch, parent=parent, sleeper=sleeper, kid=nothing)
    run = api.wait(start(admin, "parent"))
    assert run["output"] == ["quick"]
    assert [child["status"] for child in api.children(run)] == ["cancelled", "done"]


@pytest.mark.parametrize("arrives", ["while parked", "before it parks", "before it ends"])
def test_a_message_is_never_missed(api, admin, worker, monkeypatch, arrives):
    inbox = []

    def post(run_id):
        with changing_runs() as tx:
            inbox.append("hello")
            wake(tx, run_id)

    async def listener(ctx):
        if inbox:
            return Outcome(inbox)
        if arrives != "while parked":
            await ctx.read(lambda: post(ctx.run.id))
        return Outcome("missed", unless_woken=True) if arrives == "before it ends" else await ctx.wait_for_news()

    define(monkeypatch, listener=listener)
    run = start(admin, "listener")
    if arrives == "while parked":
        eventually(Run.objects.filter(status="waiting", lease="").exists)
        post(run["id"])
    assert api.wait(run)["output"] == ["hello"]


def test_a_parent_can_wake_at_a_time(api, admin, quick_sweeps, worker, monkeypatch):
    async def alarm(ctx):
        if not ctx.run.is_replay:
            await ctx.wait_for_news(until=timezone.now() + timedelta(seconds=0.1))
        return Outcome("rang")

    define(monkeypatch, alarm=alarm)
    assert api.wait(start(admin, "alarm"))["output"] == "rang"


def test_shares_and_a_reserve_leave_money_for_the_parent(api, admin, provider, worker, monkeypatch):
    async def spender(ctx):
        for turn in itertools.count():
            await ctx.call(f"turn {turn}", PROMPT, [user("Go on.")])

    async def parent(ctx):
        children = [Child("share", "spender", "", {}, cap=nanos("0.004")), Child("rest", "spender", "", {})]
        await ctx.wait(await ctx.spawn(children, reserve=nanos("0.002")))
        return Outcome((await ctx.call("sum up", PROMPT, [user("Sum up.")])).text)

    provider.script = lambda request: Say("Done.", output_tokens=2000)
    define(monkeypatch, parent=parent, spender=spender)
    run = api.wait(start(admin, "parent", cap=nanos("0.02")))

    share, rest = api.children(run)
    assert (run["output"], share["status"], rest["status"]) == ("Done.", "exhausted", "exhausted")
    assert "is kept back for later steps" in rest["reason"]
    assert "kept back" not in share["reason"]
    assert nanos(share["cost_usd"]) <= nanos("0.004")
    assert provider.bill <= nanos("0.02")


def test_a_replay_takes_the_same_branches_and_writes_once(api, admin, provider, worker, monkeypatch):
    ticks, seen = itertools.count(), []

    async def parent(ctx):
        values = [await ctx.step("read", lambda: next(ticks)), await ctx.write("write", lambda tx: next(ticks))]
        try:
            await ctx.call("dear", PROMPT, [user("Hello")])
        except OutOfMoney:
            values.append("refused")
        seen.append(values)
        await ctx.read(lambda: Run.objects.update(cap=10**9))
        await ctx.wait(await ctx.spawn(kids(1)))
        return Outcome()

    define(monkeypatch, parent=parent, kid=nothing)
    api.wait(start(admin, "parent", cap=1))
    assert seen == [[0, 1, "refused"]] * 2


def test_a_replay_that_asks_something_else_fails_by_name(api, admin, provider, worker, monkeypatch):
    async def fickle(ctx):
        await ctx.call("ask", PROMPT, [user(f"Replay: {ctx.run.is_replay}")])
        await ctx.wait(await ctx.spawn(kids(1)))
        return Outcome()

    define(monkeypatch, fickle=fickle, kid=nothing)
    run = api.wait(start(admin, "fickle"))
    assert "“ask” was recorded for another request" in run["reason"]
    assert api.resume(run)["status"] == "done"


def test_a_bad_write_or_a_bug_fails_only_its_own_run(api, admin, worker, monkeypatch):
    async def parent(ctx):
        return Outcome([child.status for child in await ctx.wait(await ctx.spawn(kids(4)))])

    async def kid(ctx):
        return Outcome(await ctx.write("divide", lambda tx: 1 / ctx.run.spec["n"]))

    define(monkeypatch, parent=parent, kid=kid)
    assert api.wait(start(admin, "parent"))["output"] == ["failed", "done", "done", "done"]


def test_a_run_that_keeps_killing_its_worker_fails_with_that_reason(api, admin, worker, monkeypatch):
    define(monkeypatch, kid=nothing)
    assert api.wait(start(admin, "kid", deaths=recovery.SUSPECT))["status"] == "done"
    assert "worker died each time" in api.wait(start(admin, "kid", deaths=recovery.GUILTY))["reason"]
