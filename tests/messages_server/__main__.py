"""`python -m tests.messages_server [LATENCY]` prints its address and serves any key until stdin closes."""

import sys

from tests.messages_server import MessagesServer

with MessagesServer(keep_requests=False) as server:
    server.key = None
    server.may_think = False  # In a benchmark, everyone gets the same reply.
    server.latency = float(sys.argv[1]) if sys.argv[1:] else 0.0
    print(server.url, flush=True)
    sys.stdin.read()
