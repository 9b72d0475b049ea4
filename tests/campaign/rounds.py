import random
import signal
import time
from collections import Counter
from contextlib import contextmanager

import psycopg

from tests.campaign.players import CALL_TIMEOUT_SECONDS, FILES, UnreliableProvider
from tests.support import agents, channels, research, roles
from tests.support.api import eventually, nanos
from tests.support.cluster import Cluster
from tests.support.maps import map_spec

WORKERS = 3
LEASE_SECONDS = 3
ITEMS = 150
PROCESS_FAULTS = ("SIGKILL", "SIGSTOP past the lease", "database restart", "lost queue")
UNFINISHED = "('queued', 'running', 'waiting', 'paused')"
# Each counts rows that must not exist once a round is over.
LEFTOVERS = {
    "a run hangs": f"SELECT count(*) FROM runs_run WHERE status IN {UNFINISHED} OR lease <> ''",
    "a span is still held": "SELECT count(*) FROM runs_span WHERE state = 'held'",
    "a run still holds money": "SELECT count(*) FROM runs_run WHERE held <> 0",
    "a budget still holds money": "SELECT count(*) FROM runs_budget WHERE held <> 0",
}
MISTAKES = {
    "a run passed its cap": "SELECT count(*) FROM runs_run WHERE cost > cap",
    "a run hit a bug": "SELECT count(*) FROM runs_run WHERE reason ~ 'Internal error|recorded for another request'",
    "a job's cost is not its spans'": """SELECT count(*) FROM runs_run job WHERE parent_run_id IS NULL AND cost <>
        (SELECT coalesce(sum(cost), 0) FROM runs_span WHERE run_id >= job.id AND run_id < job.id || '.')""",
    "the days' budgets are not the spans'": """SELECT (SELECT sum(spent) FROM runs_budget WHERE id LIKE 'day:%') -
        (SELECT sum(cost) FROM runs_span)""",
}


class Campaign:
    def __init__(self, seed, provider, postgres, database_url, cluster):
        self.chance = random.Random(seed)
        self.injected, self.endings = Counter(), Counter()
        self.ledger = 0
        self.provider, self.postgres, self.database_url, self.cluster = provider, postgres, database_url, cluster
        provider.script = self.script = UnreliableProvider(random.Random(seed), self.injected)
        provider.latency = 0.3

    def play_round(self, process_faults):
        api, billed_before = self.cluster.api, self.provider.bill
        items = map_spec(api, ITEMS, reuse=False)
        specs = [
            # A cap of just the quote leaves nothing for lost calls, so the job runs into it.
            items | {"cap_usd": self.chance.choice([api.post("/quotes", items)["expected_usd"], "1"])},
            research.spec(cap_usd="1"),
            agents.PLANNER | {"cap_usd": "1"},
            roles.roles_spec(project="demo", depth=5, cap_usd="1"),
            channels.channel_spec(cap_usd="1"),
        ]
        self.script.called.clear()
        launched = [api.post("/runs", spec) for spec in specs]
        assert self.script.called.wait(60)
        for fault in process_faults:
            time.sleep(self.chance.uniform(0.1, 0.8))
            self._inject(fault)
        try:
            eventually(lambda: not self._broken(LEFTOVERS), timeout=120)
        finally:
            assert not (broken := self._broken(LEFTOVERS | MISTAKES)), (broken, self._unfinished())
        self._audit([api.get(f"/runs/{run['id']}") for run in launched], self.provider.bill - billed_before)

    def _audit(self, runs, bill):
        ledger = sum(nanos(run["cost_usd"]) for run in runs)
        assert bill <= ledger
        assert ledger - sum(nanos(run["unconfirmed_usd"]) for run in runs) <= bill
        output, rows = runs[0]["output"], self.cluster.api.results(runs[0])
        assert output["done"] + output["dropped"] + output["missing"] == len({row["item_id"] for row in rows}) == ITEMS
        self.ledger += ledger
        self.endings.update(f"{run['kind']} {run['status']}{', partial' * run['partial']}" for run in runs)

    def _inject(self, fault):
        self.injected[fault] += 1
        number = self.chance.randrange(WORKERS)
        if fault == "SIGKILL":
            self.cluster.replace_worker(number)
        elif fault == "SIGSTOP past the lease":
            self.cluster.workers[number].send_signal(signal.SIGSTOP)
            time.sleep(LEASE_SECONDS + 1.5)
            self.cluster.workers[number].send_signal(signal.SIGCONT)
        elif fault == "database restart":
            self.postgres.control("restart", "-m", "immediate", "-l", f"{self.postgres.folder}/log")
        else:
            self._lose_queue()

    def _lose_queue(self):
        """Workers empty the queue within milliseconds, so for a second every task is dropped as it arrives."""
        with psycopg.connect(self.database_url, autocommit=True) as database:
            # Not a rule: a statement that was prepared under DO INSTEAD NOTHING does nothing for good.
            database.execute("CREATE FUNCTION lose() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END'")
            database.execute("CREATE TRIGGER lose BEFORE INSERT ON huey_task FOR EACH ROW EXECUTE FUNCTION lose()")
            database.execute("DELETE FROM huey_task")
            time.sleep(1)
            database.execute("DROP FUNCTION lose CASCADE")

    def _unfinished(self):
        columns = "id, kind, status, reason, ready_at, lease, deaths, gated, open_children, active_children"
        with psycopg.connect(self.database_url) as database:
            return database.execute(f"SELECT {columns} FROM runs_run WHERE status IN {UNFINISHED} LIMIT 30").fetchall()

    def _broken(self, checks):
        time.sleep(0.2)
        with psycopg.connect(self.database_url) as database:
            return [name for name, sql in checks.items() if database.execute(sql).fetchone()[0]]


@contextmanager
def campaign(seed, provider, postgres, folder):
    database_url = postgres.new_database()
    settings = {
        "SWARMWEB_DATABASE_URL": database_url,
        "SWARMWEB_LEASE_SECONDS": str(LEASE_SECONDS),
        "SWARMWEB_CALL_TIMEOUT_SECONDS": str(CALL_TIMEOUT_SECONDS),
        "HF_HUB_OFFLINE": "1",
    }
    with Cluster(folder, WORKERS, **settings, **provider.environment) as cluster:
        cluster.api.caps(max_concurrent_calls=5, day_usd="1000", user_month_usd="1000", reason="A fault campaign")
        for name, text in FILES.items():
            (path := folder / "project" / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
        cluster.api.post("/projects", {"name": "demo", "path": str(folder / "project")})
        yield Campaign(seed, provider, postgres, database_url, cluster)
