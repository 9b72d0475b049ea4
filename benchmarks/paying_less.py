"""Runs a list twice with a few items changed, then as a batch across a kill, against the scripted server's bill.

uv run python -m benchmarks.paying_less
"""

import argparse
import tempfile
import time
from contextlib import closing
from pathlib import Path
from typing import Any

from benchmarks.harness import RECIPE
from tests.messages_server import MessagesServer
from tests.support.api import ACTIVE, Api, eventually, nanos
from tests.support.installation import Installation

CACHED_RECIPE = RECIPE | {"instructions": "Classify the support ticket by our policy. " * 120}


def launch(api: Api, count: int, changed: int, recipe: dict[str, Any], **options: bool) -> dict[str, Any]:
    rows = (f"{n},Ticket {n}: I was charged {'three times' if n < changed else 'twice'}.\n" for n in range(count))
    dataset = api.upload("id,text\n" + "".join(rows))
    return api.post("/runs", {"kind": "map", "dataset": dataset, "recipe": recipe, **options})


def report(title: str, api: Api, run: dict[str, Any], server: MessagesServer) -> None:
    while run["status"] in ACTIVE:
        time.sleep(0.5)
        run = api.get(f"/runs/{run['id']}")
    warm_ups = sum(request.body["max_tokens"] == 1 for request in server.requests)
    batches = [len(batch.requests) for batch in server.batches.made]
    print(
        f"{title}: {run['output']['done']:,} done, {len(server.requests) - warm_ups:,} item calls, {warm_ups} warm-up, "
        f"batches {batches}. Quoted ${run['quote']['expected_usd']}, ledger ${run['cost_usd']}, "
        f"{nanos(run['cost_usd']) - server.bill} nano-dollars over the bill. Saved: {run['output']['savings']}",
        flush=True,
    )
    server.requests, server.bill = [], 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--items", type=int, default=5000)
    parser.add_argument("--changed", type=int, default=250)
    options = parser.parse_args()

    with (
        tempfile.TemporaryDirectory() as home,
        MessagesServer() as server,
        closing(Installation(Path(home), **server.environment)) as swarmweb,
    ):
        process = swarmweb.serve()
        api = swarmweb.api()
        report("First run", api, launch(api, options.items, 0, CACHED_RECIPE), server)
        report("Next week", api, launch(api, options.items, options.changed, CACHED_RECIPE), server)

        server.batches.waiting = True
        run = launch(api, options.items, 0, RECIPE, batch=True, reuse=False)
        eventually(lambda: server.batches.made, timeout=600)
        swarmweb.kill(process)
        server.batches.waiting = False
        swarmweb.serve()
        report("Batch, killed", swarmweb.api(), run, server)


if __name__ == "__main__":
    main()
