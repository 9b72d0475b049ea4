"""Readers run side by side, and survive a kill. benchmarks/research_waves.py measures the time itself."""

import asyncio
from collections import Counter

from tests.messages_server import Say
from tests.support.api import eventually
from tests.support.projects import write_files
from tests.support.research import DELAY, FILES, brief_of, cite_all, report, requests_of, script, spec

FIVE = [f"Question number {number}?" for number in range(5)]


def test_five_readers_are_all_in_a_call_at_once(research, provider):
    everyone = asyncio.Barrier(5)

    async def read(request):
        await everyone.wait()
        return report(DELAY)

    provider.script = script(read)
    assert research(briefs=FIVE)["status"] == "done"
    assert provider.most_in_flight == 5


def test_a_kill_in_mid_conversation_repeats_no_recorded_turn(provider, doomed, tmp_path):
    killed = False

    async def play(request):
        if not request.tools:
            return cite_all(request) if "# Brief" in request.first else {"briefs": FIVE}
        if request.turn == 4:
            return report(DELAY)
        while request.turn == 3 and not killed:
            await asyncio.sleep(0.05)
        return Say(tools=[("grep", {"pattern": "retry"}), ("read_file", {"path": "app/retry.py"})])

    provider.script = play
    api = doomed.api
    api.post("/projects", {"name": "demo", "path": str(write_files(tmp_path / "demo", FILES))})
    run = api.post("/runs", spec())
    eventually(lambda: sum(request.turn == 3 for request in provider.requests) == 5)
    write_files(tmp_path / "demo", {"app/retry.py": "The code has moved on.\n"})
    doomed.kill()
    killed = True
    run = api.wait(run)

    assert (run["status"], run["output"]["claims"][0]["citations"]) == ("done", DELAY["citations"])
    sent = Counter((brief_of(request), request.turn) for request in requests_of(provider, "reader"))
    assert sent == {(brief, turn): 2 if turn == 3 else 1 for brief in FIVE for turn in (1, 2, 3, 4)}
    assert len(requests_of(provider, "briefs", "paragraphs")) == 2
    assert len(api.spans(run, "tool")) == 5 * 3 * 2
