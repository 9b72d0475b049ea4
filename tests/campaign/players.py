"""One script that plays every swarm, and a provider that misbehaves at random."""

import itertools
import threading

from tests.messages_server import Cut, Fault, Garbage, Say
from tests.support import agents, channels, research, roles

FILES = research.FILES | roles.FILES | channels.FILES
CALL_TIMEOUT_SECONDS = 3
PROVIDER_FAULTS = {
    "429": Fault(429, "rate_limit_error", retry_after=0.1),
    "529": Fault(529, "overloaded_error", retry_after=0.1),
    "timeout": Say("Too late.", latency=CALL_TIMEOUT_SECONDS + 1),
    "cut connection": Cut(),
    "malformed reply": Garbage(),
    "truncated reply": Say('{"sev', stop_reason="max_tokens"),
}
play_channel = channels.cast(channels.delegate_once)
play_research = research.script()


def play(request):
    fields = request.schema["properties"] if request.schema else {}
    if "chat_post" in request.tools:
        return play_channel(request)
    if "sev" in fields:
        return Say({"sev": 2}, output_tokens=400)
    if fields.keys() & {"points", "synthesis"}:
        return agents.play_planner(request)
    if fields.keys() & {"briefs", "paragraphs", "long_report"}:
        return play_research(request)
    return roles.play_roles(request)


class UnreliableProvider:
    """Goes through the kinds of fault in turn, so that even a short campaign meets each one."""

    def __init__(self, chance, injected, share=0.08):
        self._chance, self._injected, self._share = chance, injected, share
        self._kinds = itertools.cycle(PROVIDER_FAULTS)
        self.called = threading.Event()

    def __call__(self, request):
        self.called.set()
        if self._chance.random() >= self._share:
            return play(request)
        self._injected[kind := next(self._kinds)] += 1
        return PROVIDER_FAULTS[kind]
