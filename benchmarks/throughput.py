"""Times a map from the API call to `done`, interleaved with peers against the same scripted server.

    uv run python -m benchmarks.throughput --peers FOLDER --peer-python PYTHON

FOLDER holds `peer_langgraph.py` and `floor_sdk.py`; PYTHON is an interpreter that has their requirements.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from tests.support.api import ACTIVE, Api
from tests.support.installation import Installation

PEERS = {"LangGraph": "peer_langgraph.py", "Bare SDK": "floor_sdk.py"}
POLL_SECONDS = 0.05
RECIPE = {
    "instructions": "Classify the support ticket.",
    "max_tokens": 256,
    "schema": {
        "type": "object",
        "required": ["category", "urgent"],
        "properties": {"category": {"type": "string"}, "urgent": {"type": "boolean"}},
    },
    "reduce": {"buckets": ["category"]},
}


@contextmanager
def scripted_server(latency: float) -> Iterator[str]:
    command = [sys.executable, "-m", "tests.messages_server", str(latency)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:
        yield server.stdout.readline().strip()


def time_swarmweb(api: Api, count: int) -> float:
    rows = (f'{n},"Ticket {n}: I was charged twice for my order, please refund it."\n' for n in range(count))
    spec = {"kind": "map", "dataset": api.upload("id,text\n" + "".join(rows)), "recipe": RECIPE, "reuse": False}
    began = time.perf_counter()
    run = api.post("/runs", spec)
    while run["status"] in ACTIVE:
        time.sleep(POLL_SECONDS)
        run = api.get(f"/runs/{run['id']}")
    assert run["output"]["done"] == count, run
    return time.perf_counter() - began


def time_peer(script: Path, options: argparse.Namespace, environment: dict[str, str]) -> float:
    size = ["--n", str(options.items), "--concurrency", str(options.concurrency)]
    command = [options.peer_python, script, *size, "--base-url", environment["ANTHROPIC_BASE_URL"]]
    report = json.loads(subprocess.run(command, env=environment, check=True, capture_output=True).stdout)
    assert report["ok"] == options.items, report
    return report["wall_s"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--peers", type=Path)
    parser.add_argument("--peer-python", default=sys.executable)
    parser.add_argument("--items", type=int, default=1000)
    parser.add_argument("--concurrency", type=int, default=50)
    parser.add_argument("--latency", type=float, default=0)
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()

    seconds = defaultdict(list)
    with (
        tempfile.TemporaryDirectory() as home,
        scripted_server(options.latency) as url,
        closing(Installation(Path(home), ANTHROPIC_API_KEY="dummy", ANTHROPIC_BASE_URL=url)) as swarmweb,
    ):
        swarmweb.serve()
        api = swarmweb.api()
        api.caps(max_concurrent_calls=options.concurrency)
        time_swarmweb(api, 2)  # The peers warm up with two items as well.
        for _ in range(options.rounds):
            seconds["Swarmweb"].append(time_swarmweb(api, options.items))
            for name, script in PEERS.items() if options.peers else ():
                seconds[name].append(time_peer(options.peers / script, options, swarmweb.environment))

    ours = statistics.median(seconds["Swarmweb"])
    for name, times in seconds.items():
        median = statistics.median(times)
        print(
            f"{name:10} {median:6.2f} s  ({min(times):.2f} to {max(times):.2f})  {median / ours:.2f}x Swarmweb's time"
        )


if __name__ == "__main__":
    main()
