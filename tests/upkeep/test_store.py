"""Backup, restore and the move to PostgreSQL, through the real commands."""

import json
from datetime import timedelta

from django.db import connection
from django.utils import timezone

from runs.models import WorkerProcess
from runs.strategies.map_reduce.shipped import EXAMPLE_INBOX
from tests.support.api import eventually, nanos
from tests.support.maps import map_spec, rate_by_number
from tests.support.timing import hold_replies


def test_a_backup_made_during_a_job_restores_and_the_job_finishes(one_day, installation, provider, tmp_path):
    provider.script = rate_by_number
    go_on, backup = hold_replies(provider, after=19), tmp_path / "copy.sqlite3"
    server = installation.serve()
    api = installation.api()
    run = api.post("/runs", map_spec(api, 60))
    eventually(lambda: len(provider.requests) >= 20)
    assert installation.run("backup", backup).returncode == 0 and backup.stat().st_mode & 0o077 == 0
    go_on.set()
    results = api.results(api.wait(run))
    server.terminate()
    server.wait()

    assert "Cannot read" in installation.run("restore", EXAMPLE_INBOX).stderr
    assert installation.run("restore", backup).returncode == 0
    installation.serve()
    api = installation.api()
    assert "when the backup was made" in api.wait(run)["reason"]
    assert api.results(api.resume(run)) == results
    # The day's budget remembers both the calls that the backup lacks and their repeats.
    api.caps(day_usd=f"{provider.bill // 1000 / 1e6:.6f}")
    assert "$0 is left" in api.refusal("/runs", map_spec(api, 1, reuse=False))["detail"]


def test_nothing_is_restored_under_a_live_worker(command, tmp_path):
    tomorrow = timezone.now() + timedelta(days=1)
    WorkerProcess.objects.create(
        id="w", host="h", pid=1, shared=True, slots=1, calls=0, open_runs=0, expires_at=tomorrow
    )
    reason = "A worker is using" if connection.vendor == "sqlite" else "pg_restore"
    assert reason in command("restore", tmp_path / "copy.sqlite3").stderr


def test_a_data_folder_that_was_never_used_is_neither_backed_up_nor_moved(installation, tmp_path):
    for command in (["backup", tmp_path / "copy.sqlite3"], ["move-to-postgres", "the address is never read"]):
        refused = installation.run(*command)
        assert (refused.returncode, "has never been used" in refused.stderr) == (2, True)
    assert not (tmp_path / "copy.sqlite3").exists()


def test_the_move_to_postgres_keeps_everything_and_work_goes_on(installation, provider, postgres):
    provider.script = lambda request: {"severity": 1, "team": "support", "summary": "Nul \0 and é"}
    launch = ["map", EXAMPLE_INBOX, "--recipe", "triage", "--json"]
    run, url = json.loads(installation.run(*launch).stdout), postgres.new_database()
    moved = installation.run("move-to-postgres", url)
    assert moved.returncode == 0, moved.stderr
    assert "in use already" in installation.run("move-to-postgres", url).stderr

    installation.environment["SWARMWEB_DATABASE_URL"] = url
    installation.serve()
    api = installation.api()
    moved_run = api.get(f"/runs/{run['id']}")
    for name, value in run.items():  # The API gives times to the millisecond.
        assert moved_run[name] == (value[:23] + "Z" if name.endswith("_at") else value)
    provider.script = rate_by_number
    assert api.run(map_spec(api, 3))["status"] == "done"
    assert nanos(api.get("/costs")["cost_usd"]) == provider.bill
