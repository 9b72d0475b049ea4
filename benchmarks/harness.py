"""What the benchmarks share: real processes, a scripted provider, and a row of the table."""

import os
import pkgutil
import statistics
import subprocess
import sys
import tempfile
import time
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tests.support.api import ACTIVE, Api
from tests.support.installation import Installation

RECIPE = {
    "instructions": "Classify the support ticket.",
    "max_tokens": 256,
    "schema": {
        "type": "object",
        "required": ["category", "urgent"],
        "properties": {"category": {"type": "string"}, "urgent": {"type": "boolean"}},
    },
    "reduce": {"sort": ["-urgent"], "buckets": ["category"]},
}
ROOMY_CAPS = {"job_usd": "1000", "day_usd": "1000", "user_month_usd": "1000", "reason": "A benchmark"}


@dataclass(frozen=True)
class Part:
    rows: str  # A function of the options that yields Rows.
    needs: str = ""


PARTS = {
    "peers": Part("benchmarks.engine_rows:against_peers", "peers"),
    "small": Part("benchmarks.engine_rows:small_jobs", "peers"),
    "agent": Part("benchmarks.agent_turns:rows"),
    "postgres": Part("benchmarks.engine_rows:many_workers"),
    "large": Part("benchmarks.large_store:rows", "tickets"),
    "compare": Part("benchmarks.compare_runs:rows"),
    "interfaces": Part("benchmarks.interfaces:rows"),
    "start": Part("benchmarks.start_up:rows"),
    "project": Part("benchmarks.projects:rows", "code"),
}


def print_part(name: str, options: Namespace) -> None:
    for row in pkgutil.resolve_name(PARTS[name].rows)(options):
        print(row, flush=True)


@dataclass(frozen=True)
class Row:
    work: str
    target: str
    measured: str
    met: bool | None  # None where there is no target.

    def __str__(self) -> str:
        met = {True: "yes", False: "**no**", None: ""}[self.met]
        return f"| {self.work} | {self.target} | {self.measured} | {met} |"


@dataclass(frozen=True)
class Served:
    installation: Installation
    api: Api
    web_pid: int
    worker_pid: int


@contextmanager
def scripted_server(latency: float) -> Iterator[str]:
    command = [sys.executable, "-m", "tests.messages_server", str(latency)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:
        yield server.stdout.readline().strip()


def provider_at(url: str) -> dict[str, str]:
    return {"ANTHROPIC_API_KEY": "dummy", "ANTHROPIC_BASE_URL": url}


@contextmanager
def served(latency: float, slots: int) -> Iterator[Served]:
    """`swarmweb serve` on an empty data folder, warmed up with two items as the peers are."""
    with (
        tempfile.TemporaryDirectory() as home,
        scripted_server(latency) as url,
        closing(Installation(Path(home), **provider_at(url))) as installation,
    ):
        web = installation.serve()
        api = installation.api()
        api.caps(max_concurrent_calls=slots, **ROOMY_CAPS)
        time_run(api, ticket_map(api, 2))
        worker_pid = int(subprocess.check_output(["pgrep", "-P", str(web.pid)]).split()[0])
        yield Served(installation, api, web.pid, worker_pid)


def ticket_map(api: Api, count: int, texts: list[str] | None = None) -> dict[str, Any]:
    """Without `texts`, the very tickets that the peers send."""
    return {"kind": "map", "dataset": api.upload(tickets_csv(count, texts)), "recipe": RECIPE, "reuse": False}


def tickets_csv(count: int, texts: list[str] | None = None) -> str:
    texts = [text.replace('"', '""') for text in texts or ["I was charged twice for my order, please refund it."]]
    return "id,text\n" + "".join(f'{n},"Ticket {n}: {texts[n % len(texts)]}"\n' for n in range(count))


def time_run(api: Api, spec: dict[str, Any], poll: float = 0.1) -> tuple[float, dict[str, Any]]:
    """From the API call until a poll sees `done`. Polls grow apart, so that they take little of the two cores."""
    began = time.perf_counter()
    run = api.post("/runs", spec)
    while run["status"] in ACTIVE:
        time.sleep(min(max((time.perf_counter() - began) / 100, poll), 0.5))
        run = api.get(f"/runs/{run['id']}")
    assert (run["status"], run["partial"]) == ("done", False), run["reason"]
    return time.perf_counter() - began, run


def timed(work: Callable[..., object], *arguments: object, **options: object) -> float:
    began = time.perf_counter()
    work(*arguments, **options)
    return time.perf_counter() - began


def cpu_seconds(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def peak_megabytes(pid: int) -> int:
    return int(Path(f"/proc/{pid}/status").read_text().partition("VmHWM:")[2].split()[0]) // 1024


def p95(values: list[float]) -> float:
    return statistics.quantiles(values, n=20, method="inclusive")[-1]


def start_django(home: Path) -> None:
    """Starts Swarmweb in this process, with no provider."""
    for name in [name for name in os.environ if name.startswith(("ANTHROPIC_", "SWARMWEB_"))]:
        del os.environ[name]
    os.environ["SWARMWEB_HOME"] = str(home)
    from swarmweb.startup import setup

    setup()
