"""One real run of 100,000 items, and then every list over a store of 1,000,000 spans."""

import csv
import sys
import threading
import time
from argparse import Namespace
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import httpx2

from benchmarks import history
from benchmarks.harness import (
    RECIPE,
    Row,
    Served,
    p95,
    peak_megabytes,
    served,
    start_django,
    ticket_map,
    tickets_csv,
    time_run,
    timed,
)

ITEMS, SPANS, JOBS = 100_000, 1_000_000, 10_000
REQUESTS, BUSY_REQUESTS = 20, 5
LIVE_PAGES = 20
LIVE_DELAY, LIVE_RESTS, LONGEST_DELAY = 0.6, 7, 5  # As static/js/live.js polls.


def rows(options: Namespace) -> Iterator[Row]:
    with options.tickets.open(newline="") as file:
        texts = [row["text"] for row in csv.DictReader(file)]
    with served(latency=0, slots=50) as swarmweb:
        api = swarmweb.api
        tenth, small = time_run(api, ticket_map(api, ITEMS // 10, texts))
        began = time.perf_counter()
        spec = {"kind": "map", "dataset": api.upload(tickets_csv(ITEMS, texts)), "recipe": RECIPE, "reuse": False}
        handling = {"import": time.perf_counter() - began, "quote": timed(api.post, "/quotes", spec | {"reuse": True})}
        whole, run = time_run(api, spec)
        memory = peak_megabytes(swarmweb.worker_pid)
        measured = f"{whole / tenth:.1f}x: {whole:.0f} s against {tenth:.1f} s; {memory} MB"
        target = "At most 12x the time of 10,000; worker under 400 MB"
        yield Row("100,000 items", target, measured, whole <= 12 * tenth and memory < 400)

        for name in ("csv", "xlsx", "jsonl"):
            handling[f"export as {name}"] = timed(api.http.get, f"/runs/{run['id']}/export?format={name}")
        measured = ", ".join(f"{name} {seconds:.1f} s" for name, seconds in handling.items())
        measured += f"; server at most {peak_megabytes(swarmweb.web_pid)} MB"
        yield Row("Import, quote and export of 100,000 items", "Each under 15 s", measured, max(handling.values()) < 15)

        start_django(swarmweb.installation.home)
        history.fill(SPANS - ITEMS - ITEMS // 10, JOBS)
        yield from _lists(swarmweb, spec, run, small)


def _lists(swarmweb: Served, spec: dict[str, Any], run: dict[str, Any], small: dict[str, Any]) -> Iterator[Row]:
    api = swarmweb.api
    browser = httpx2.Client(
        base_url=swarmweb.installation.url, headers=api.http.headers, follow_redirects=True, trust_env=False, timeout=60
    )
    browser.get(swarmweb.installation.link)
    urls, small_urls = (_urls(r, spec["dataset"], api.get(f"/runs/{r['id']}/spans", limit=1)) for r in (run, small))

    slowest, seconds, largest = _browse(browser, urls, REQUESTS)
    growing = [url for url, other in zip(urls, small_urls, strict=True) if _queries(api, url) > _queries(api, other)]
    measured = f"{len(urls)} addresses; slowest p95 {1000 * seconds:.0f} ms (`{slowest.replace(run['id'], 'ID')}`); "
    measured += f"largest {largest / 1000:.0f} KB; {len(growing)} make more queries than at a tenth of the size"
    work = "Pages and API lists, filtered and deep too, over 1,000,000 spans"
    met = seconds < 0.2 and largest < 300_000 and not growing
    yield Row(work, "p95 under 200 ms, constant queries, under 300 KB", measured, met)

    busy, stop = api.post("/runs", spec), threading.Event()
    with ThreadPoolExecutor(LIVE_PAGES) as tabs:
        for number in range(LIVE_PAGES):
            tabs.submit(_keep_open, browser, f"/runs/{busy['id']}/", stop, number / LIVE_PAGES)
        try:
            time.sleep(5)
            times = [timed(browser.get, url) for _ in range(BUSY_REQUESTS) for url in urls]
        finally:
            stop.set()
    assert api.get(f"/runs/{busy['id']}")["finished_at"] is None
    work = "The same, while 100,000 items run at zero latency with 20 live pages open"
    yield Row(work, "p95 under 500 ms", f"{1000 * p95(times):.0f} ms over all addresses", p95(times) < 0.5)


def _urls(run: dict[str, Any], dataset: str, spans: dict[str, Any]) -> list[str]:
    items, page, api = run["output"]["total"], f"/runs/{run['id']}/", f"/api/runs/{run['id']}"
    deep, last_page = f"offset={items - 100}", f"page={items // 20 - 1}"
    return [
        *("/", "/runs/", "/runs/?page=190", "/runs/?status=done&text=job+9", "/runs/new/", "/workers/", "/datasets/"),
        *("/costs/", "/costs/?since=2000-01-01", "/costs/?user=user3&model=smart", "/costs/runs/?project=project4"),
        *("/costs/runs/?since=2000-01-01&page=150", "/evals/", "/projects/", "/patterns/", "/recipes/"),
        *(page, f"{page}?{last_page}", f"{page}?sort=-category&where=urgent=false&{last_page}", f"{page}?q=card"),
        *(f"{page}?span={spans['items'][0]['id']}", f"{page}?open={run['id']}:{items // 20 - 30}"),
        *(f"/runs/{run['id']}-400/", f"/runs/{run['id']}-400-7/"),
        *("/api/runs", "/api/runs?offset=9000&status=done", "/api/costs", f"/api/datasets/{dataset}/items?{deep}"),
        *(api, f"{api}/children?offset={items // 20 - 100}", f"{api}/spans", f"{api}/spans?{deep}"),
        *(f"{api}/results?{deep}", f"{api}/results?sort=item_id&status=done&{deep}", f"{api}/events?offset=900"),
    ]


def _browse(browser: httpx2.Client, urls: list[str], requests: int) -> tuple[str, float, int]:
    """The address with the worst p95, that p95, and the largest page. Each address is also reported on stderr."""
    times, largest = defaultdict(list), 0
    for url in urls:
        for _ in range(requests + 1):
            response = browser.get(url).raise_for_status()
            times[url].append(response.elapsed.total_seconds())
        largest = max(largest, 0 if url.startswith("/api/") else len(response.content))
        print(f"{1000 * p95(times[url]):5.0f} ms, first {1000 * times[url][0]:5.0f} ms  {url}", file=sys.stderr)
    slowest = max(urls, key=lambda url: p95(times[url]))
    return slowest, p95(times[slowest]), largest


def _queries(api: Any, url: str) -> int:
    from django.db import connection
    from django.test import Client
    from django.test.utils import CaptureQueriesContext

    from swarmweb.accounts.people import first_admin

    client = Client(headers={"host": "localhost", "authorization": api.http.headers["authorization"]})
    client.force_login(first_admin())
    client.get(url)
    with CaptureQueriesContext(connection) as queries:
        client.get(url)
    return len(queries)


def _keep_open(browser: httpx2.Client, url: str, stop: threading.Event, delay: float) -> None:
    while not stop.wait(delay):
        delay = min(max(LIVE_DELAY, LIVE_RESTS * timed(browser.get, url)), LONGEST_DELAY)
