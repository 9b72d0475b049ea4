"""A script for a provider that has every feature."""

from tests.messages_server import Say
from tests.messages_server.script import default_script, text_of

PAGE = {"type": "web_fetch_result", "url": "https://example.com/"}
FETCHED = [
    {"type": "server_tool_use", "id": "s1", "name": "web_fetch", "input": {"url": PAGE["url"]}},
    {"type": "web_fetch_tool_result", "tool_use_id": "s1", "content": PAGE},
]


def capable(request):
    if "web_search" in request.tools:
        return Say("Example Domain", blocks=FETCHED)
    if "password" not in request.tools:
        return default_script(request)
    if request.turn == 1:
        return Say(tools=[("password", {})])
    return {"password": text_of(request.messages[2]["content"])}
