"""Scripts for a channel's agents."""

import asyncio
import inspect
import json
import re
import threading
from dataclasses import dataclass

from tests.messages_server import Say

FILES = {"cart.py": 'import math\n\n\ndef total(prices):\n    return sum(prices) + fee("card")\n'}
TASK = "How is the total worked out?"


@dataclass
class Waking:
    handle: str
    unread: list

    @classmethod
    def of(cls, request):
        unread = request.first.rpartition("Unread messages:\n")[2].partition("\n\n")[0]
        return cls(re.match(r"You are @([\w-]+)", request.first)[1], [json.loads(line) for line in unread.split("\n")])

    def heard(self, text):
        return any(text in message["text"] for message in self.unread)

    def reply(self, text):
        return "chat_reply", {"message_id": self.unread[-1]["id"], "text": text}


class Gate:
    """Keeps a scripted reply back until the test opens it."""

    def __init__(self):
        self.reached, self.opened = threading.Event(), threading.Event()

    async def then(self, answer):
        self.reached.set()
        while not self.opened.is_set():
            await asyncio.sleep(0.01)
        return answer

    def wait(self):
        assert self.reached.wait(90)


def spawn(name, brief="Read cart.py."):
    return "chat_spawn", {"name": name, "role": "code reader", "brief": brief}


def done(conclusion="It is a sum."):
    return "chat_done", {"conclusion": conclusion}


def cast(lead, worker=lambda waking: [waking.reply("It adds a fee.")]):
    """Each part maps a Waking to the tools of that turn's first reply. The second reply ends the turn."""

    async def script(request):
        if request.turn > 1:
            return ""
        waking = Waking.of(request)
        answer = (lead if waking.handle == "lead" else worker)(waking)
        answer = await answer if inspect.isawaitable(answer) else answer
        return Say(tools=answer) if isinstance(answer, list) else answer

    return script


def delegate_once(waking):
    return [spawn("scout")] if waking.heard(TASK) else [done()] if waking.heard("fee") or waking.heard("nudge") else []


def channel_spec(**options):
    return {"kind": "channel", "task": TASK, "project": "demo", **options}


def wakings(provider, handle):
    return [
        w for request in list(provider.requests) if request.turn == 1 and (w := Waking.of(request)).handle == handle
    ]


def results(provider):
    return [block["content"] for request in provider.requests for block in request.tool_results]


def messages(api, run):
    return api.all(f"/runs/{run['id']}/messages")


def post(api, run, text, **options):
    return api.post(f"/runs/{run['id']}/messages", {"text": text, **options})


def states(api, run):
    return {agent["handle"]: agent["state"] for agent in api.all(f"/runs/{run['id']}/roster")}
