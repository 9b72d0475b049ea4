"""How soon a post shows on a channel's page, and what a turn costs the engine.

    python -m benchmarks.channel [--turns 40 400] [--posts 20]

Two scripted workers answer each other until the turns are nearly used. The last turn is then kept waiting, and posts
are sent through the API while Chromium has the page open.
"""

import argparse
import contextlib
import itertools
import random
import statistics
import tempfile
import time
from pathlib import Path

from tests.messages_server import MessagesServer
from tests.support.browser import chromium_page
from tests.support.channels import FILES, TASK, Gate, cast, channel_spec, post, spawn
from tests.support.installation import Installation

SHOWN_AT = """id => new Promise(resolve => {
    const look = () => (document.getElementById(id) ? resolve(Date.now()) : setTimeout(look, 5));
    look();
})"""


def measure(provider: MessagesServer, installation: Installation, turns: int, posts: int) -> str:
    gate, taken, began = Gate(), itertools.count(2), []

    def worker(waking):  # noqa: ANN001, ANN202
        began.append(time.monotonic())
        if (number := next(taken)) >= turns - 1 and waking.handle == "a":
            return gate.then([])
        other = "b" if waking.handle == "a" else "a"
        return [("chat_post", {"text": f"@{other} Finding {number}. " + "Some **words** of `prose`. " * 20})]

    provider.script = cast(lambda waking: [spawn("a"), spawn("b")] if waking.heard(TASK) else [], worker)
    api = installation.api()
    run = api.post("/runs", channel_spec(max_turns=turns + 2, max_worker_turns=turns))
    gate.reached.wait()
    each_turn = (began[-1] - began[0]) / len(began)

    delays = []
    with chromium_page() as page:
        page.goto(installation.run("link", "--url", installation.url).stdout.split()[-1])
        page.goto(f"{installation.url}/runs/{run['id']}/")
        for number in range(posts):
            page.wait_for_timeout(random.uniform(0, 700))
            sent = time.time()
            message = post(api, run, f"@a Direction {number}")
            delays.append(page.evaluate(SHOWN_AT, f"m{message['id']}") / 1000 - sent)
    api.post(f"/runs/{run['id']}/cancel")
    gate.opened.set()
    return (
        f"{turns} turns: {each_turn * 1000:.0f} ms a turn; a post shows after "
        f"{statistics.median(delays):.2f} s (median), {max(delays):.2f} s (slowest of {posts})"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--turns", type=int, nargs="+", default=[40, 400])
    parser.add_argument("--posts", type=int, default=20)
    options = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as folder,
        MessagesServer(keep_requests=False) as provider,
        contextlib.closing(Installation(Path(folder, "home"), **provider.environment)) as installation,
    ):
        installation.serve()
        (project := Path(folder, "demo")).mkdir()
        (project / "cart.py").write_text(FILES["cart.py"])
        installation.api().post("/projects", {"name": "demo", "path": str(project)})
        for turns in options.turns:
            print(measure(provider, installation, turns, options.posts))


if __name__ == "__main__":
    main()
