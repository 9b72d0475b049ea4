"""Runs a map against a server that allows only so many requests a second.

uv run python -m benchmarks.rate_limit [--limiter bucket|window] [--latency SECONDS]
"""

import argparse
import tempfile
import time
from contextlib import closing
from pathlib import Path

from tests.messages_server import Fault, MessagesServer, Request
from tests.messages_server.limiters import bucket, window
from tests.support.installation import Installation
from tests.support.maps import map_spec


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--limiter", choices=["bucket", "window"], default="bucket")
    parser.add_argument("--rate", type=int, default=50)
    parser.add_argument("--items", type=int, default=2000)
    parser.add_argument("--latency", type=float, default=0.05)
    options = parser.parse_args()
    rate = options.rate
    allows = bucket(lambda _: rate, rate) if options.limiter == "bucket" else window(rate, sliding=True)

    def script(request: Request) -> object:
        return {"sev": 1} if allows(time.monotonic()) else Fault(429, "rate_limit_error", retry_after=1)

    with (
        tempfile.TemporaryDirectory() as home,
        MessagesServer() as server,
        closing(Installation(Path(home), **server.environment)) as swarmweb,
    ):
        server.script, server.latency = script, options.latency
        swarmweb.serve()
        api = swarmweb.api()
        api.run(map_spec(api, 1, reuse=False))  # Until the worker has started.
        spec = map_spec(api, options.items, reuse=False)
        began = time.perf_counter()
        run = api.post("/runs", spec)
        while len(server.billed) <= options.items - rate:
            time.sleep(0.2)
        done = api.wait(run)["output"]["done"]
        reached = done / (time.perf_counter() - began) / rate
    rejected = 1 - len(server.billed) / len(server.requests)
    print(f"{done:,} of {options.items:,} done at {reached:.0%} of the rate, with {rejected:.1%} of requests rejected")


if __name__ == "__main__":
    main()
