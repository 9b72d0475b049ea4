import json
import signal
import sqlite3
import subprocess
from contextlib import closing

import pytest

from tests.support.api import eventually
from tests.support.maps import FIVE_TICKETS, MODEL_RECIPE, RULES_RECIPE, tickets
from tests.support.timing import hold_replies


@pytest.fixture
def arguments(tmp_path):
    def write(items, recipe):
        (tmp_path / "items.csv").write_text(items)
        (tmp_path / "recipe.json").write_text(json.dumps(recipe))
        return ["map", tmp_path / "items.csv", "--recipe", tmp_path / "recipe.json", "--json"]

    return write


def test_map_needs_no_server_and_keeps_its_folder_private(installation, arguments, tmp_path):
    done = installation.run(*arguments(FIVE_TICKETS, RULES_RECIPE), "--out", tmp_path / "out.jsonl")

    assert (done.returncode, json.loads(done.stdout)["output"]["done"]) == (0, 5)
    assert len((tmp_path / "out.jsonl").read_text().splitlines()) == 5
    assert installation.home.stat().st_mode & 0o077 == 0


def test_a_refusal_exits_2_with_the_cause(installation):
    refused = installation.run("map", "nowhere.csv", "--recipe", "triage")
    assert (refused.returncode, refused.stdout) == (2, "")
    assert "Cannot read nowhere.csv" in refused.stderr


def test_ctrl_c_cancels_and_resume_finishes(provider, installation, arguments):
    go_on = hold_replies(provider, after=30)
    command = installation.start(*arguments(tickets(300), MODEL_RECIPE), stderr=subprocess.DEVNULL)
    eventually(lambda: len(provider.requests) > 30)
    command.send_signal(signal.SIGINT)
    with closing(sqlite3.connect(installation.home / "swarmweb.sqlite3")) as database:
        eventually(lambda: database.execute("SELECT 1 FROM runs_run WHERE status = 'cancelled'").fetchall())
    go_on.set()
    run = json.loads(command.stdout.read())
    assert (command.wait(), run["status"], run["held_usd"]) == (1, "cancelled", "0")

    assert installation.run("resume", run["id"]).returncode == 0
    assert len(provider.requests) == 300
    assert not any(b"dummy-key" in file.read_bytes() for file in installation.home.iterdir() if file.is_file())


def test_a_server_takes_over_from_a_command_that_was_killed(provider, installation, arguments):
    go_on = hold_replies(provider, after=30)
    command = installation.start(*arguments(tickets(200), MODEL_RECIPE), stderr=subprocess.DEVNULL)
    eventually(lambda: len(provider.requests) > 30)
    installation.kill(command)
    go_on.set()

    installation.serve()
    api = installation.api()
    assert api.wait(api.get("/runs")["items"][0])["output"]["done"] == 200
