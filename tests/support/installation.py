"""Swarmweb as users run it: real processes on a data folder of their own."""

import contextlib
import hashlib
import os
import re
import signal
import sqlite3
import subprocess
import sys

import psycopg
import pytest

from tests.support.api import Api

# Without its bytecode, the source would be compiled again by every command.
NOT_INHERITED = ("ANTHROPIC_", "SWARMWEB_", "PYTHONDONTWRITEBYTECODE")
TOKEN = "sw_of-the-first-admin"
ADD_TOKEN = f"""
    INSERT INTO accounts_apitoken (user_id, digest, created_at, name, ends_with)
    SELECT min(id), '{hashlib.sha256(TOKEN.encode()).hexdigest()}', CURRENT_TIMESTAMP, '', '{TOKEN[-4:]}' FROM auth_user
"""


class Installation:
    def __init__(self, home, **environment):
        self.home = home
        self.command = [sys.executable, "-m", "swarmweb"]
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(NOT_INHERITED)}
        self.environment = inherited | {"SWARMWEB_HOME": str(home), **environment}
        self.processes = []

    def run(self, *arguments, **options):
        command = [*self.command, *map(str, arguments)]
        return subprocess.run(command, env=self.environment, capture_output=True, text=True, **options)

    def start(self, *arguments, **options):
        command = [*self.command, *map(str, arguments)]
        process = subprocess.Popen(
            command, env=self.environment, stdout=subprocess.PIPE, text=True, start_new_session=True, **options
        )
        self.processes.append(process)
        return process

    def serve(self, *arguments, **options):
        """Starts the server, and sets `url` and the sign-in `link`."""
        process = self.start("serve", "--port", 0, *arguments, **options)
        self.url = re.search(r"http://[\d.:]+", process.stdout.readline())[0]
        self.link = process.stdout.readline().split()[-1]
        return process

    def api(self):
        """The token is stored directly, which saves starting `swarmweb token`."""
        if not hasattr(self, "token"):
            url = self.environment.get("SWARMWEB_DATABASE_URL")
            database = psycopg.connect(url) if url else sqlite3.connect(self.home / "swarmweb.sqlite3", timeout=30)
            with contextlib.closing(database), database:
                database.execute(ADD_TOKEN)
            self.token = TOKEN
        return Api(self.url, self.token)

    def kill(self, process):
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
        process.stdout.close()

    def close(self):
        for process in self.processes:
            self.kill(process)


@pytest.fixture
def installation(request, tmp_path):
    """It uses the scripted server if the test asks for `provider`. Leases are short, so that recovery is quick."""
    provider = request.getfixturevalue("provider").environment if "provider" in request.fixturenames else {}
    with contextlib.closing(Installation(tmp_path / "home", SWARMWEB_LEASE_SECONDS="4", **provider)) as installed:
        yield installed
