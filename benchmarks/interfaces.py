"""Times each swarm from its launch until it is seen to be done, through a page, the API, MCP and a command."""

import asyncio
import json
import tempfile
from argparse import Namespace
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import Any

from playwright.sync_api import Page

from benchmarks.harness import ROOMY_CAPS, Row, ticket_map, time_run, timed
from tests.messages_server import MessagesServer
from tests.support import agents, channels, research, roles
from tests.support.browser import chromium_page
from tests.support.every_swarm import play_any
from tests.support.installation import Installation
from tests.support.mcp import call, over_http

Spec = dict[str, Any]


def rows(options: Namespace) -> Iterator[Row]:
    with (
        tempfile.TemporaryDirectory() as folder,
        MessagesServer(keep_requests=False) as provider,
        closing(Installation(Path(folder, "home"), **provider.environment)) as swarmweb,
        chromium_page(bypass_csp=True) as page,
        ThreadPoolExecutor(1) as apart,  # Playwright keeps this thread's event loop.
    ):
        provider.script = play_any
        swarmweb.serve()
        page.goto(swarmweb.link)
        api = swarmweb.api()
        api.caps(**ROOMY_CAPS)
        (code := Path(folder, "demo", "app")).mkdir(parents=True)
        (code / "retry.py").write_text(research.RETRY)
        api.post("/projects", {"name": "demo", "path": str(code.parent)})
        specs = {
            "Map of 20 items": ticket_map(api, 20),
            "Map of 2,000 items": ticket_map(api, 2000),
            "Research": research.spec(),
            "Roles": roles.roles_spec(),
            "Planner": agents.PLANNER,
            "Channel": channels.channel_spec(),
        }
        for work, spec in specs.items():
            _, earlier = time_run(api, spec)
            (spec_file := Path(folder, "spec.json")).write_text(json.dumps(spec))
            rounds = [
                {
                    "page": _by_page(page, f"{swarmweb.url}/runs/new/?again={earlier['id']}"),
                    "API": time_run(api, spec, poll=0.02)[0],
                    "MCP": apart.submit(asyncio.run, _by_mcp(swarmweb, spec)).result(),
                    "command": timed(swarmweb.run, "run", spec_file, check=True),
                }
                for _ in range(options.rounds)
            ]
            yield Row(work, "", ", ".join(f"{way} {median(r[way] for r in rounds):.2f} s" for way in rounds[0]), None)


def _by_page(page: Page, filled_in_form: str) -> float:
    page.goto(filled_in_form, wait_until="networkidle")
    began = perf_counter()
    page.get_by_role("button", name="Launch").click()
    page.wait_for_function("location.pathname != '/runs/new/' && document.querySelector('main:not([data-live])')")
    return perf_counter() - began


async def _by_mcp(swarmweb: Installation, spec: Spec) -> float:
    async with over_http(swarmweb.url, swarmweb.token) as client:
        await client.list_tools()
        began = perf_counter()
        started = await call(client, "run_start", spec=spec)
        ended = await call(client, "run_status", run_id=started["run_id"], wait_seconds=50)
        assert ended["status"] == "done", ended
        return perf_counter() - began
