"""How soon the commands answer."""

import tempfile
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from statistics import median

import httpx2

from benchmarks.harness import Row, timed
from tests.support.installation import Installation
from tests.support.maps import FIVE_TICKETS


def rows(options: Namespace) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder, httpx2.Client(trust_env=False) as http:
        (tickets := Path(folder, "five.csv")).write_text(FIVE_TICKETS)

        def serve(swarmweb: Installation) -> None:
            swarmweb.serve()
            http.get(f"{swarmweb.url}/healthz").raise_for_status()

        commands: list[tuple[str, float, Callable[[Installation], object]]] = [
            ("`swarmweb --help`", 0.3, lambda swarmweb: swarmweb.run("--help", check=True)),
            ("`serve` until ready", 3, serve),
            (
                "`map` of five items by rules",
                2,
                lambda s: s.run("map", tickets, "--recipe", "triage-rules", check=True),
            ),
        ]
        for number, (work, goal, command) in enumerate(commands):
            seconds = []
            for _ in range(options.rounds + 1):
                with closing(Installation(Path(folder, str(number)))) as swarmweb:
                    seconds.append(timed(command, swarmweb))
            usual = median(seconds[1:])
            first = f" ({seconds[0]:.2f} s on a new data folder)" if number else ""
            yield Row(work, f"{goal} s", f"{usual:.2f} s{first}", usual <= goal)
