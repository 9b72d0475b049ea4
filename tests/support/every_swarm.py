"""One script that plays whichever swarm is asking, over the project in `research.FILES`."""

from tests.messages_server.script import default_script
from tests.support import agents, channels, research, roles
from tests.support.checks import capable

_research = research.script()
_scout = channels.spawn("scout", "Read app/retry.py.")
_channel = channels.cast(lambda waking: [channels.done() if waking.heard("fee") or waking.heard("nudge") else _scout])


def play_any(request):
    fields = set(request.schema["properties"]) if request.schema else set()
    if "chat_post" in request.tools:
        return _channel(request)
    if fields & {"briefs", "paragraphs", "long_report"}:
        return _research(request)
    if fields & {"points", "synthesis"}:
        return agents.play_planner(request)
    if "in a team" in request.system:
        return roles.play_roles(request)
    return capable(request) if request.tools else default_script(request)
