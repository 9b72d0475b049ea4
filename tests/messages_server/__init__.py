"""A scripted Messages server. The real SDK reaches it over HTTP; it keeps its own bill and is as strict as the API."""

from tests.messages_server.batches import Expired
from tests.messages_server.script import Cut, Fault, Garbage, Request, Say, example_of
from tests.messages_server.server import KEY, MessagesServer

__all__ = ["KEY", "Cut", "Expired", "Fault", "Garbage", "MessagesServer", "Request", "Say", "example_of"]
