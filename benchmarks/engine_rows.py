"""The first half of the table: from the API call to `done`."""

import json
import subprocess
import tempfile
import time
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from benchmarks.harness import (
    ROOMY_CAPS,
    Row,
    Served,
    cpu_seconds,
    provider_at,
    scripted_server,
    served,
    ticket_map,
    time_run,
)
from tests.support.cluster import Cluster
from tests.support.postgres import Postgres

LANGGRAPH, BARE_SDK = "peer_langgraph.py", "floor_sdk.py"
IDLE_SECONDS = 60


def against_peers(options: Namespace) -> Iterator[Row]:
    with served(latency=0, slots=50) as swarmweb:
        for count, goal, rounds in ((1000, 2, options.rounds), (5000, 3, min(options.rounds, 3))):
            ours, theirs = _interleave(swarmweb, options, LANGGRAPH, count, 50, rounds)
            measured = f"{theirs / ours:.2f}x: {ours:.2f} s against {theirs:.2f} s"
            work = f"{count:,} items, zero latency, 50 at once"
            yield Row(work, f"{goal}x LangGraph's throughput", measured, theirs / ours >= goal)
    with served(latency=0.2, slots=100) as swarmweb:
        ours, floor = _interleave(swarmweb, options, BARE_SDK, 1000, 100, options.rounds)
        measured = f"{ours / floor:.2f}x: {ours:.2f} s against {floor:.2f} s"
        yield Row("1,000 items, 200 ms, 100 at once", "Within 1.2x of the bare SDK", measured, ours <= 1.2 * floor)


def small_jobs(options: Namespace) -> Iterator[Row]:
    with served(latency=0.5, slots=20) as swarmweb:
        api, pids = swarmweb.api, (swarmweb.web_pid, swarmweb.worker_pid)
        small, large = ticket_map(api, 20), ticket_map(api, 10_000)
        time.sleep(3)  # Until start-up has settled.
        cpu_before = sum(map(cpu_seconds, pids))
        time.sleep(IDLE_SECONDS)
        idle = (sum(map(cpu_seconds, pids)) - cpu_before) / IDLE_SECONDS
        alone, _ = time_run(api, small, poll=0.02)
        # Idling first would only slow the SDK, whose connections would have closed.
        floor = _time_peer(swarmweb, options, BARE_SDK, 20, 20)
        api.post("/runs", large)
        time.sleep(3)
        crowded = median(time_run(api, small)[0] for _ in range(3))
    measured = f"{alone - floor:+.2f} s: {alone:.2f} s against {floor:.2f} s"
    yield Row("20 items, 500 ms, after a minute idle", "Within 0.15 s of the bare SDK", measured, alone - floor <= 0.15)
    target = f"Twice their time alone plus 1 s: {2 * alone + 1:.2f} s"
    yield Row("The same 20, while 10,000 are running", target, f"{crowded:.2f} s", crowded <= 2 * alone + 1)
    yield Row("An idle server and its worker", "Under 2% of a core", f"{idle:.1%}", idle < 0.02)


def many_workers(options: Namespace) -> Iterator[Row]:
    seconds = {}
    with Postgres() as postgres, scripted_server(0.2) as url:
        for workers in (1, 4):
            settings = {"SWARMWEB_DATABASE_URL": postgres.new_database(), **provider_at(url)}
            with tempfile.TemporaryDirectory() as folder, Cluster(Path(folder), workers, **settings) as cluster:
                cluster.api.caps(**ROOMY_CAPS)
                time_run(cluster.api, ticket_map(cluster.api, 40 * workers))
                seconds[workers], _ = time_run(cluster.api, ticket_map(cluster.api, 3000))
    gain = seconds[1] / seconds[4]
    measured = f"{gain:.2f}x: {seconds[4]:.1f} s against {seconds[1]:.1f} s"
    yield Row("PostgreSQL, 3,000 items, 200 ms, 4 workers against 1, 20 calls each", "3.5x", measured, gain >= 3.5)


def _interleave(
    swarmweb: Served, options: Namespace, peer: str, count: int, slots: int, rounds: int
) -> tuple[float, float]:
    spec = ticket_map(swarmweb.api, count)
    pairs = [
        (time_run(swarmweb.api, spec, poll=0.02)[0], _time_peer(swarmweb, options, peer, count, slots))
        for _ in range(rounds)
    ]
    return median(ours for ours, _ in pairs), median(theirs for _, theirs in pairs)


def _time_peer(swarmweb: Served, options: Namespace, script: str, count: int, slots: int) -> float:
    environment = swarmweb.installation.environment
    arguments = ["--n", str(count), "--concurrency", str(slots), "--base-url", environment["ANTHROPIC_BASE_URL"]]
    command = [options.peer_python, options.peers / script, *arguments]
    report = json.loads(subprocess.run(command, env=environment, check=True, capture_output=True).stdout)
    assert report["ok"] == count, report
    return report["wall_s"]
