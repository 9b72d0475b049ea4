"""Delegation, steering and permissions, through the API and a real worker."""

from runs.service.launching import launch
from runs.service.quotes import parse_spec
from runs.tasks import own_worker
from tests.messages_server import Fault, Say
from tests.support.api import eventually, nanos
from tests.support.channels import (
    TASK,
    Gate,
    Waking,
    cast,
    channel_spec,
    delegate_once,
    done,
    messages,
    post,
    results,
    spawn,
    states,
    wakings,
)
from tests.support.people import api_of, pages_of, restrict


def test_the_lead_delegates_and_concludes_with_checked_citations(api, project, provider, worker):
    def lead(waking):
        return [spawn("Scout")] if waking.heard(TASK) else [done('A sum: cart.py:5 "sum(prices)". Not tax.py:3.')]

    def scout(waking):
        forged = waking.reply("It adds a fee.")[1] | {"author": "lead"}
        reads = [("read_file", {"path": "cart.py"}), ("chat_context", {"id": "E1"}), ("chat_read", {}), done()]
        return [*reads, ("chat_roster", {}), ("chat_post", {"text": "For the board."}), ("chat_reply", forged)]

    provider.script = cast(lead, scout)
    run = api.run(channel_spec(evidence=[{"kind": "issue", "title": "Bug", "text": "Charged twice."}]))

    output = run["output"]
    assert (run["status"], output["turns"], output["agents"]) == ("done", 3, 2)
    assert output["conclusion"] == 'A sum: cart.py:5 "sum(prices)". Not [citation failed its check].'
    assert (len(output["claims"]), len(output["rejected_claims"])) == (1, 1)
    assert [(m["author"], m["text"], m["reply_to"], m["woke"]) for m in messages(api, run)] == [
        ("admin", TASK, None, ["lead"]),
        ("lead", "@scout joins as code reader.\n\nRead cart.py.", None, ["scout"]),
        ("scout", "For the board.", None, []),
        ("scout", "It adds a fee.", 2, ["lead"]),
        ("swarmweb", "Swarm done: 3 turns, 2 agents.", None, []),
    ]
    seen = "\n".join(results(provider))
    assert all(text in seen for text in ("def total", "Charged twice.", TASK, "no such tool", '"state":"working"'))
    assert "39 more turns for the swarm" in provider.requests[0].first
    costs = [nanos(agent["cost_usd"]) for agent in api.all(f"/runs/{run['id']}/roster")]
    assert sum(costs) == sum(nanos(turn["cost_usd"]) for turn in api.children(run)) == provider.bill
    assert "has concluded" in api.refusal(f"/runs/{run['id']}/messages", {"text": "More?"})["detail"]


def test_citations_in_messages_are_checked_for_every_reader(api, pages, project, provider, worker):
    report = 'A fee: cart.py:1 "sum(prices)", cart.py:2 "tax(prices)" and cart.py:4.'
    notes = [("chat_post", {"text": str(number)}) for number in range(5)]
    provider.script = cast(delegate_once, lambda waking: [waking.reply(report), *notes])
    run = api.run(channel_spec())

    said = messages(api, run)[2:8]
    assert [message["text"] for message in said] == [report, *"01234"]
    true, false, bare = said[0]["citations"]
    assert (true["place"], true["problem"], pages.get(true["url"]).status_code) == ("cart.py:5", "", 200)
    assert ("not in cart.py" in false["problem"], "no quote" in bare["problem"]) == (True, True)
    assert any("cart.py:2 is shown as unverified" in result for result in results(provider))
    assert wakings(provider, "lead")[1].unread[0]["unverified_citations"] == ["cart.py:2", "cart.py:4"]
    assert pages.get(f"/runs/{run['id']}/").text.count(">unverified<") == 2


def test_a_post_reaches_a_commands_own_worker_without_a_sweep(api, admin, project, provider, settings, monkeypatch):
    settings.LEASE_SECONDS = 10_000
    gate = Gate()
    provider.script = cast(delegate_once, lambda waking: gate.then([]))
    with own_worker() as own:
        run = {"id": launch(admin, parse_spec(channel_spec()), pinned_to=own.id).id}
        eventually(lambda: states(api, run) == {"lead": "idle", "scout": "working"})
        with monkeypatch.context() as another_process:
            another_process.setattr("runs.tasks._own_queues", {})
            post(api, run, "Mind the tax.")
        try:
            eventually(lambda: wakings(provider, "lead")[-1].heard("tax"))
        finally:
            gate.opened.set()


def test_done_waits_for_a_worker_that_has_reported_to_end_its_turn(api, project, provider, worker):
    usual, lead_concludes = cast(delegate_once), Gate()

    async def script(request):
        waking = Waking.of(request)
        if waking.handle == "scout" and request.turn > 1:
            return await lead_concludes.then(Say("", latency=0.3))
        if waking.heard("fee"):
            lead_concludes.opened.set()
        return await usual(request)

    provider.script = script
    run = api.wait(api.post("/runs", channel_spec()))
    assert (run["status"], run["output"]["turns"]) == ("done", 3)


def test_three_agents_run_at_once_and_done_is_refused_while_one_is_busy(api, project, provider, worker):
    gate = Gate()

    def lead(waking):
        return [*map(spawn, "abcde"), done("Too early.")] if waking.heard(TASK) else [done()]

    provider.script = cast(lead, lambda waking: gate.then([waking.reply("Found.")]))
    run = api.post("/runs", channel_spec())
    eventually(lambda: list(states(api, run).values()) == ["idle", "working", "working", "working", "waiting"])
    assert "all of its 5 agents" in results(provider)[4]
    assert "a worker is busy" in results(provider)[5]
    gate.opened.set()

    assert api.wait(run)["status"] == "done"
    assert provider.most_in_flight <= 3
    assert any("draft conclusion:\nToo early." in request.first for request in provider.requests)
    assert sum(message["text"] == "Found." for waking in wakings(provider, "lead") for message in waking.unread) == 4


def test_a_failed_turns_messages_come_again_and_its_posts_do_not(api, project, provider, worker):
    usual, faults = cast(delegate_once, lambda w: [("chat_post", {"text": "@lead a fee."})]), [Fault(400)]

    def script(request):
        is_scout = Waking.of(request).handle == "scout"
        return faults.pop() if faults and is_scout and request.turn == 2 else usual(request)

    provider.script = script
    run = api.run(channel_spec())

    first, second = wakings(provider, "scout")
    assert first.unread == second.unread
    assert [message["text"] for message in messages(api, run)].count("@lead a fee.") == 1
    assert [turn["status"] for turn in api.children(run)].count("failed") == 1


def test_a_worker_that_uses_up_its_calls_still_reports(api, project, provider, worker):
    usual = cast(delegate_once)
    endless = Say("There is a fee.", tools=[("list_files", {})])
    provider.script = lambda request: usual(request) if Waking.of(request).handle == "lead" else endless
    run = api.run(channel_spec())
    assert (run["status"], messages(api, run)[2]["text"]) == ("done", "There is a fee.")


def test_stop_one_agent_start_it_again_and_stop_all(api, project, provider, worker):
    gate = Gate()
    provider.script = cast(lambda w: [spawn("a"), spawn("b")] if w.heard(TASK) else [], lambda w: gate.then([]))
    run = api.post("/runs", channel_spec())
    eventually(lambda: wakings(provider, "a") and wakings(provider, "b"))

    assert api.post(f"/runs/{run['id']}/roster/a/stop")["state"] == "stopped"
    eventually(lambda: wakings(provider, "lead")[-1].heard("@a was stopped by admin."))
    assert [turn["status"] for turn in api.children(run)[1:3]] == ["cancelled", "running"]
    assert post(api, run, "@a try the tests.")["woke"] == ["a"]
    eventually(lambda: len(wakings(provider, "a")) == 2)
    assert [message["from"] for message in wakings(provider, "a")[1].unread] == ["@lead", "operator admin"]

    api.post(f"/runs/{run['id']}/cancel")
    gate.opened.set()
    assert api.wait(run)["output"]["agents"] == 3
    assert messages(api, run)[-1]["text"].startswith("Swarm cancelled: ")
    assert "Resume it first" in api.refusal(f"/runs/{run['id']}/messages", {"text": "Hello"})["detail"]
    assert api.resume(run)["status"] == "stalled"
    assert len(wakings(provider, "b")) == 1


def test_only_its_owner_or_an_admin_steers_and_a_restricted_channel_is_hidden(api, member, viewer, project, provider):
    run, other = api.post("/runs", channel_spec()), api_of(member)
    assert [message["text"] for message in messages(other, run)] == [TASK]
    for path in ("messages", "roster/lead/stop"):
        for user in (member, viewer):
            assert api_of(user).http.post(f"/runs/{run['id']}/{path}", json={"text": "Hi"}).status_code == 403
            pages_of(user).post(f"/runs/{run['id']}/{path}/", {"text": "Hi"})
    assert (len(messages(api, run)), states(api, run)) == (1, {"lead": "waiting"})
    own = other.post("/runs", channel_spec())
    assert post(other, own, "Hi")["author"] == "member"

    restrict(project)
    for path in (f"/runs/{own['id']}/messages", f"/runs/{own['id']}/roster"):
        assert other.http.get(path).status_code == 404
    assert other.http.post(f"/runs/{own['id']}/messages", json={"text": "Hi"}).status_code == 404
    assert pages_of(member).get(f"/runs/{own['id']}/messages/after/0/").status_code == 404
    assert "no project" in other.refusal("/runs", channel_spec())["detail"]


def test_bad_input_is_refused_by_name(api, project, provider):
    note = {"text": "A note."}
    for options, cause in [
        ({"task": " "}, "task"),
        ({"max_turns": 0}, "max_turns"),
        ({"evidence": [note] * 21}, "at most 20"),
        ({"evidence": [note, note | {"id": "E1"}]}, "the id “E1”"),
        ({"max_agents": 21}, "more than the 20"),
        ({"cap_usd": "0.01"}, "over the cap"),
    ]:
        assert cause in api.refusal("/runs", channel_spec(**options))["detail"]
    path = f"/runs/{api.post('/runs', channel_spec())['id']}/messages"
    for body, cause in [({"text": ""}, "text"), ({"text": "x" * 8001}, "8000"), (note | {"reply_to": 0}, "message 0")]:
        assert cause in api.refusal(path, body)["detail"]
    assert api.post(path, {"text": "NUL \0", "reply_to": 1})["text"] == "NUL \ufffd"
