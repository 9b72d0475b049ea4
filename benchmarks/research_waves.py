"""Times five readers at one second a call against the slowest of them, on a real server and the scripted provider.

uv run python -m benchmarks.research_waves
"""

import argparse
import statistics
import tempfile
from contextlib import closing
from datetime import datetime
from pathlib import Path
from typing import Any

from tests.messages_server import MessagesServer, Request, Say
from tests.support.installation import Installation
from tests.support.research import DELAY, RETRY, brief_of, cite_all, report, spec

# Each brief names how many calls its reader makes.
BRIEFS = [f"Reader {number} makes {calls}" for number, calls in enumerate((2, 3, 3, 4, 4), 1)]


def play(request: Request) -> Say:
    if not request.tools:
        return Say(cite_all(request), latency=0)
    if request.turn == int(brief_of(request)[-1]):
        return Say(report(DELAY), latency=1)
    return Say(tools=[("search", {"query": "retry delay"}), ("read_file", {"path": "app/retry.py"})], latency=1)


def seconds(run: dict[str, Any], since: str = "started_at") -> float:
    return (datetime.fromisoformat(run["finished_at"]) - datetime.fromisoformat(run[since])).total_seconds()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    rounds = parser.parse_args().rounds
    with (
        tempfile.TemporaryDirectory() as scratch,
        MessagesServer() as provider,
        closing(Installation(Path(scratch, "home"), **provider.environment)) as installation,
    ):
        provider.script = play
        installation.serve()
        api = installation.api()
        (source := Path(scratch, "demo/app/retry.py")).parent.mkdir(parents=True)
        source.write_text(RETRY)
        api.post("/projects", {"name": "demo", "path": str(source.parent.parent)})
        rows = []
        for _ in range(rounds):
            run = api.run(spec(briefs=BRIEFS))
            assert run["status"] == "done" and not run["partial"], run["reason"]
            readers = [seconds(reader) for reader in api.children(run)]
            rows.append((seconds(run, "created_at"), max(readers), sum(readers)))
    wall, slowest, summed = map(statistics.median, zip(*rows, strict=True))
    print(f"Launch to done {wall:.2f} s; slowest reader {slowest:.2f} s, of which 4 s in calls; summed {summed:.2f} s")
    print(f"Over the slowest reader: {wall / slowest - 1:.1%}. Over its calls alone: {wall / 4 - 1:.1%}.")


if __name__ == "__main__":
    main()
