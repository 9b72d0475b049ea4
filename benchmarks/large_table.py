"""Imports, quotes, browses and exports a large map, through a real server.

    python -m benchmarks.large_table TABLE.csv [--items 100000]

The table's rows are repeated, under new ids, up to the count. CPU time and memory are the web process's, from /proc.
"""

import argparse
import contextlib
import csv
import io
import itertools
import os
import random
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import httpx2

from tests.messages_server import MessagesServer
from tests.support.installation import Installation

VIEWS = {
    "ranked": "",
    "sorted by a field": "sort=-team",
    "sorted by id": "sort=item_id",
    "filtered and sorted": "where=team=support&rows=done&sort=severity",
    "searched": "q=card&sort=team",
}
REQUESTS = 20


class Meter:
    def __init__(self, pid: int) -> None:
        self.folder = Path(f"/proc/{pid}")

    def cpu(self) -> float:
        fields = (self.folder / "stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    def report(self, name: str, work: Callable[..., Any], *arguments: Any, repeats: int = 1) -> Any:
        (self.folder / "clear_refs").write_text("5")  # Starts the peak of memory afresh.
        wall, cpu = [], []
        for _ in range(repeats):
            began, used = time.perf_counter(), self.cpu()
            result = work(*arguments)
            wall.append(time.perf_counter() - began)
            cpu.append(self.cpu() - used)
        peak = int((self.folder / "status").read_text().partition("VmHWM:")[2].split()[0]) // 1024
        print(f"| {name} | {p95(wall):.2f} s | {p95(cpu):.2f} s | {peak} MB |", flush=True)
        return result


def p95(values: list[float]) -> float:
    return statistics.quantiles(values, n=20, method="inclusive")[-1] if len(values) > 1 else values[0]


def repeated(path: Path, count: int) -> bytes:
    with path.open(newline="") as source:
        header, *rows = csv.reader(source)
    file = io.StringIO()
    csv.writer(file).writerows([header, *([n, *row[1:]] for n, row in zip(range(count), itertools.cycle(rows)))])
    return file.getvalue().encode()


def measure(installation: Installation, table: bytes, count: int) -> None:
    meter = Meter(installation.serve("--no-worker").pid)
    api = installation.api()
    api.http.timeout = httpx2.Timeout(600)
    print(f"{count:,} items, {len(table) / 2**20:.0f} MB\n| Work | Wall | CPU | Peak memory |\n|---|---|---|---|")
    spec = {"kind": "map", "dataset": meter.report("Import CSV", api.upload, table), "recipe": "triage-rules"}
    meter.report("Quote, rules", api.post, "/quotes", spec)
    meter.report("Quote, model", api.post, "/quotes", spec | {"recipe": "triage"})
    run = f"/runs/{api.post('/runs', spec)['id']}"
    worker = installation.start("worker")
    while not api.get(run)["finished_at"]:
        time.sleep(2)
    installation.kill(worker)
    for number in range(0, count, count // 20):
        api.post(f"{run}/corrections", {"item_id": str(number), "fields": {"team": "security"}})

    browser = httpx2.Client(base_url=installation.url, follow_redirects=True, trust_env=False, timeout=600)
    browser.get(installation.link)
    chance = random.Random(1)

    def page(query: str) -> None:
        assert 'id="results"' in browser.get(f"{run}/?{query}&page={chance.randint(1, count // 20)}").text

    page("")
    for name, query in VIEWS.items():
        meter.report(f"Run page, {name}, p95", page, query, repeats=REQUESTS)
    for name in ("csv", "xlsx", "jsonl"):
        exported = meter.report(f"Export {name}", api.http.get, f"{run}/export?format={name}").content
        meter.report(f"Import that {name}", api.upload, exported, f"again.{name}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", type=Path, help="A CSV file whose first column is “id”.")
    parser.add_argument("--items", type=int, default=100_000)
    options = parser.parse_args()
    csv.field_size_limit(2**30)
    with (
        MessagesServer() as provider,  # A model's quote needs a provider to be set. No call is made.
        tempfile.TemporaryDirectory() as home,
        contextlib.closing(Installation(Path(home), **provider.environment)) as installation,
    ):
        measure(installation, repeated(options.table, options.items), options.items)


if __name__ == "__main__":
    main()
