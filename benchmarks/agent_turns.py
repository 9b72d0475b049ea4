"""Times an agent of many turns, each with one tool call, and measures what it stores.

uv run python -m benchmarks.agent_turns

The scripted server answers at once, but checks and counts each request's whole history, so its time is shown apart.
"""

import argparse
import sqlite3
import statistics
import tempfile
import time
from contextlib import closing
from datetime import datetime
from pathlib import Path

from tests.messages_server import MessagesServer, Say
from tests.support.api import ACTIVE, Api
from tests.support.installation import Installation

POLL_SECONDS = 0.1
SKILL = {"name": "notes", "description": "A page of notes.", "instructions": "A line of notes to read.\n" * 40}
STORED = "SELECT SUM(COALESCE(LENGTH(request), 0) + COALESCE(LENGTH(reply), 0)) FROM runs_span WHERE run_id = ?"


def run_agent(api: Api, provider: MessagesServer, turns: int) -> tuple[str, float]:
    """The run's id, and the seconds from its launch to its end."""
    provider.script = lambda sent: Say(tools=[("load_skill", {"name": "notes"})]) if sent.turn < turns else "Done."
    agent = {"system_prompt": "Work.", "skills": [SKILL], "max_turns": turns}
    run = api.post("/runs", {"kind": "agent", "agent": agent, "input": {"prompt": "Go."}})
    while run["status"] in ACTIVE:
        time.sleep(POLL_SECONDS)
        run = api.get(f"/runs/{run['id']}")
    assert run["output"] == {"answer": "Done."}, run
    began, ended = (datetime.fromisoformat(run[name]) for name in ("created_at", "finished_at"))
    return run["id"], (ended - began).total_seconds()


def cpu_seconds(pid: int) -> float:
    """Of every thread of a process. Linux only."""
    return sum(int(task.read_text().split()[0]) for task in Path(f"/proc/{pid}/task").glob("*/schedstat")) / 1e9


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--turns", type=int, nargs="+", default=[25, 50, 100, 200])
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as home,
        MessagesServer(keep_requests=False) as provider,
        closing(Installation(Path(home), **provider.environment)) as swarmweb,
    ):
        swarmweb.serve("--no-worker")
        worker, api = swarmweb.start("worker"), swarmweb.api()
        run_agent(api, provider, 2)
        for turns in options.turns:
            worker_cpu, own_cpu = cpu_seconds(worker.pid), time.process_time()
            runs = [run_agent(api, provider, turns) for _ in range(options.rounds)]
            per_turn = 1000 / turns / options.rounds
            with closing(sqlite3.connect(next(Path(home).glob("swarmweb*.sqlite3")))) as database:
                [stored] = database.execute(STORED, [runs[0][0]]).fetchone()
            print(
                f"{turns:4} turns: {1000 * statistics.median(seconds for _, seconds in runs) / turns:5.1f} ms a turn; "
                f"CPU {(cpu_seconds(worker.pid) - worker_cpu) * per_turn:.1f} ms in the worker, "
                f"{(time.process_time() - own_cpu) * per_turn:.1f} ms in the scripted server; "
                f"{stored // turns:,} bytes a turn"
            )


if __name__ == "__main__":
    main()
