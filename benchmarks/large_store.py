"""One real run of 100,000 items, and then every list over a store of 1,000,000 spans."""

import csv
import sys
import threading
import time
from argparse import Namespace
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import httpx2

from benchmarks import addresses, history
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
from tests.support.api import Api

ITEMS, SPANS, JOBS = 100_000, 1_000_000, 10_000
REQUESTS, BUSY_REQUESTS = 21, 11
LIVE_PAGES = 20
LIVE_RESTS, LONGEST_DELAY = 7, 5  # As static/js/live.js polls.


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
            handling[f"export as {name}"] = timed(_get, api.http, f"/runs/{run['id']}/export?format={name}")
        memory = peak_megabytes(swarmweb.web_pid)
        measured = ", ".join(f"{name} {seconds:.1f} s" for name, seconds in handling.items())
        met = max(handling.values()) < 15 and memory < 400
        work = "Import, quote and export of 100,000 items"
        yield Row(work, "Each under 15 s, in bounded memory", f"{measured}; server at most {memory} MB", met)

        start_django(swarmweb.installation.home)
        evaluation = _evaluate_example(api)
        others = [*addresses.LISTS, *addresses.of_other_swarms(api), *addresses.of_evaluation(api, evaluation)]
        generated = SPANS - ITEMS - ITEMS // 10
        history.fill(generated // 10, JOBS // 10, evaluation)
        few_queries = [_queries(api, url) for url in others + addresses.of_map(api, small, spec["dataset"])]
        history.fill(generated - generated // 10, JOBS - JOBS // 10, evaluation)
        yield from _lists(swarmweb, spec, run, others + addresses.of_map(api, run, spec["dataset"]), few_queries)


def _evaluate_example(api: Api) -> str:
    from evals.service.suite_files import EXAMPLE, load_suite
    from swarmweb.accounts.people import first_admin

    suite = load_suite(first_admin(), EXAMPLE / "suite.toml", None).suite
    return api.run({"kind": "eval", "suite": suite.id})["id"]


def _lists(
    swarmweb: Served, spec: dict[str, Any], run: dict[str, Any], urls: list[str], few_queries: list[int]
) -> Iterator[Row]:
    api, admin, member = swarmweb.api, _browser(swarmweb, "admin"), _browser(swarmweb, "user3")
    # A member's lists leave out what is restricted.
    visits = [(admin, url) for url in urls] + [(member, url) for url in urls if "/admin/" not in url]

    slowest, seconds, largest = _browse(visits, REQUESTS)
    growing = [url for url, few in zip(urls, few_queries, strict=True) if _queries(api, url) > few]
    measured = f"{len(urls)} addresses; slowest p95 {1000 * seconds:.0f} ms (`{slowest.replace(run['id'], 'ID')}`); "
    measured += (
        f"largest {largest / 1000:.0f} KB; more queries than at a tenth of the size: {', '.join(growing) or 'none'}"
    )
    work = "Pages and API lists, filtered and deep too, over 1,000,000 spans"
    met = seconds < 0.2 and largest < 300_000 and not growing
    yield Row(work, "p95 under 200 ms, constant queries, under 300 KB", measured, met)

    busy, stop = api.post("/runs", spec), threading.Event()
    with ThreadPoolExecutor(LIVE_PAGES) as tabs:
        for number in range(LIVE_PAGES):
            tabs.submit(_keep_open, admin, f"/runs/{busy['id']}/", stop, number / LIVE_PAGES)
        try:
            time.sleep(5)
            slowest, seconds, _ = _browse([(admin, url) for url in [*urls, f"/runs/{busy['id']}/"]], BUSY_REQUESTS)
        finally:
            stop.set()
    assert api.get(f"/runs/{busy['id']}")["finished_at"] is None
    work = "The same, while 100,000 items run at zero latency with 20 live pages open"
    measured = f"slowest p95 {1000 * seconds:.0f} ms (`{slowest.replace(run['id'], 'ID')}`)"
    yield Row(work, "p95 under 500 ms", measured, seconds < 0.5)


def _browser(swarmweb: Served, username: str) -> httpx2.Client:
    from django.contrib.auth.models import User

    from swarmweb.accounts.models import ApiToken

    installation = swarmweb.installation
    headers = {"Authorization": f"Bearer {ApiToken.issue(User.objects.get(username=username))}"}
    browser = httpx2.Client(base_url=installation.url, headers=headers, trust_env=False, timeout=60)
    browser.get(installation.run("link", "--url", installation.url, "--user", username).stdout.split()[-1])
    return browser


def _get(client: httpx2.Client, url: str) -> httpx2.Response:
    return client.get(url).raise_for_status()


def _browse(visits: list[tuple[httpx2.Client, str]], requests: int) -> tuple[str, float, int]:
    """The address with the worst p95, that p95, and the largest page. Each address is also reported on stderr."""
    slowest, largest = (0.0, ""), 0
    for browser, url in visits:
        responses = [_get(browser, url) for _ in range(requests)]
        times = [response.elapsed.total_seconds() for response in responses]
        slowest = max(slowest, (p95(times), url))
        largest = max(largest, 0 if url.startswith("/api/") else len(responses[0].content))
        print(f"{1000 * p95(times):5.0f} ms, first {1000 * times[0]:5.0f} ms  {url}", file=sys.stderr)
    return slowest[1], slowest[0], largest


def _queries(api: Api, url: str) -> int:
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
        page = _get(browser, url)
        asked = int(page.text.partition('data-live="')[2].partition('"')[0]) / 1000
        delay = min(max(asked, LIVE_RESTS * page.elapsed.total_seconds()), LONGEST_DELAY)
