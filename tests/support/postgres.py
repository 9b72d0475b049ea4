"""A real PostgreSQL server on a scratch folder."""

import contextlib
import itertools
import os
import shutil
import socket
import subprocess
import tempfile
import uuid
from pathlib import Path

import psycopg
import pytest

# Each process has its own, below those that the system gives out, so nothing takes one before it is used.
_ports = itertools.count(10_000 + os.getpid() % 1000 * 20)


def free_port():
    while True:
        with contextlib.suppress(OSError), socket.create_server(("127.0.0.1", next(_ports))) as listener:
            return listener.getsockname()[1]


def find_pg_ctl():
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/pg_ctl"))
    return debian[-1] if debian else shutil.which("pg_ctl")


class Postgres:
    def __init__(self, fsync="on"):
        self.fsync = fsync
        self.folder = tempfile.mkdtemp(prefix="swarmweb-postgres-")
        self.port = free_port()
        # PostgreSQL refuses to run as root.
        self.user = "postgres" if os.geteuid() == 0 else None
        if self.user:
            shutil.chown(self.folder, self.user)

    def __enter__(self):
        self.control("init", "-o", "--auth=trust --username=postgres --no-sync --encoding=UTF8")
        options = f"-p {self.port} -k {self.folder} -h 127.0.0.1 -c fsync={self.fsync}"
        self.control("start", "-l", f"{self.folder}/log", "-o", options)
        return self

    def __exit__(self, *_):
        self.control("stop", "-m", "immediate")
        shutil.rmtree(self.folder)

    def control(self, *arguments):
        command = [find_pg_ctl(), "-D", f"{self.folder}/data", "-w", *arguments]
        subprocess.run(command, user=self.user, cwd=self.folder, check=True, stdout=subprocess.DEVNULL)

    def new_database(self):
        name, server = f"db_{uuid.uuid4().hex}", f"postgres://postgres@127.0.0.1:{self.port}"
        with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return f"{server}/{name}"


@pytest.fixture(scope="session")
def postgres():
    if not find_pg_ctl():
        pytest.skip("PostgreSQL is not installed (Debian: apt-get install postgresql)")
    with Postgres(fsync="off") as server:
        yield server
