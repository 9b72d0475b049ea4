"""Times an agent of many turns, each with one tool call, and measures what it stores.

The scripted server answers at once, but it checks and counts each request's whole history, and that time is included.
"""

import sqlite3
import statistics
import tempfile
from argparse import Namespace
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from benchmarks.harness import Row, time_run
from tests.messages_server import MessagesServer, Say
from tests.support.api import Api
from tests.support.installation import Installation

SKILL = {"name": "notes", "description": "A page of notes.", "instructions": "A line of notes to read.\n" * 40}
STORED = "SELECT SUM(COALESCE(LENGTH(request), 0) + COALESCE(LENGTH(reply), 0)) FROM runs_span WHERE run_id = ?"


def run_agent(api: Api, provider: MessagesServer, turns: int) -> tuple[str, float]:
    """The run's id, and the seconds from its launch to its end."""
    provider.script = lambda sent: Say(tools=[("load_skill", {"name": "notes"})]) if sent.turn < turns else "Done."
    agent = {"system_prompt": "Work.", "skills": [SKILL], "max_turns": turns}
    seconds, run = time_run(api, {"kind": "agent", "agent": agent, "input": {"prompt": "Go."}}, poll=0.02)
    assert run["output"] == {"answer": "Done."}, run
    return run["id"], seconds


def rows(options: Namespace) -> Iterator[Row]:
    with (
        tempfile.TemporaryDirectory() as home,
        MessagesServer(keep_requests=False) as provider,
        closing(Installation(Path(home), **provider.environment)) as swarmweb,
    ):
        swarmweb.serve()
        api = swarmweb.api()
        run_agent(api, provider, 2)
        each = 1000 * statistics.median(run_agent(api, provider, 50)[1] for _ in range(options.rounds)) / 50
        with closing(sqlite3.connect(Path(home, "swarmweb.sqlite3"))) as database:
            short, long = (
                database.execute(STORED, [run_agent(api, provider, n)[0]]).fetchone()[0] // n for n in (50, 200)
            )
    measured = f"{each:.1f} ms a turn; {short:,} bytes a turn, and {long:,} at 200 turns"
    target = "Under 10 ms a turn; storage linear in turns"
    yield Row("An agent of 50 turns, zero latency", target, measured, each < 10 and long < 1.1 * short)
