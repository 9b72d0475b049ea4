from collections import Counter

from tests.messages_server import Say
from tests.support.api import nanos
from tests.support.channels import FILES, Gate, Waking, cast, channel_spec, delegate_once, messages, wakings
from tests.support.crashes import on_both_databases
from tests.support.projects import write_files


@on_both_databases
def test_after_sigkill_in_mid_turn_no_message_is_posted_twice(provider, doomed, tmp_path):
    gate = Gate()
    usual = cast(delegate_once, lambda waking: [("chat_post", {"text": "Halfway."})])

    def script(asked):
        waking = Waking.of(asked)
        if (waking.handle, asked.turn) == ("scout", 2):
            return gate.then(Say(tools=[waking.reply("It adds a fee.")]))
        return usual(asked)

    provider.script = script
    api = doomed.api
    api.post("/projects", {"name": "demo", "path": str(write_files(tmp_path / "demo", FILES))})
    run = api.post("/runs", channel_spec())
    gate.wait()

    doomed.kill()
    gate.opened.set()
    run = api.wait(run)

    assert (run["status"], run["output"]["turns"], len(wakings(provider, "scout"))) == ("done", 3, 1)
    said = Counter(message["text"] for message in messages(api, run))
    assert (said["Halfway."], said["It adds a fee."], max(said.values()), len(said)) == (1, 1, 1, 5)
    assert nanos(run["unconfirmed_usd"]) > 0
    assert provider.bill <= nanos(run["cost_usd"])
