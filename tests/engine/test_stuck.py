"""Ways in which a hold could be left over, or a run could hang."""

import threading

import pytest
from django.db import connection
from django.utils import timezone

from runs.engine import control, recovery
from runs.engine import worker as worker_module
from runs.engine.outcomes import Outcome
from runs.llm.client import Client
from runs.llm.prompt import user
from runs.models import Run, StoredPrompt, WorkerProcess
from runs.tasks import changing_runs, own_worker, shared_worker
from tests.messages_server import Fault, Say
from tests.support.api import eventually
from tests.support.maps import RULES_RECIPE, map_spec
from tests.support.programs import PROMPT, define, kids, start

# Each database calls its refusal of these an OperationalError, as it does a lost connection.
HOPELESS = {"sqlite": "SELECT abs(-9223372036854775807 - 1)", "postgresql": "SELECT " + ",".join("1" * 2000)}


def test_a_bug_in_the_client_leaves_no_hold_and_no_slot_taken(api, provider, worker, monkeypatch):
    async def broken(client, body):
        raise KeyError("unforeseen")

    monkeypatch.setattr(Client, "send", broken)
    run = api.run(map_spec(api, 2))
    assert (run["status"], worker._slots.taken) == ("failed", 0)
    assert "KeyError" in run["reason"]
    assert run["unconfirmed_usd"] == run["cost_usd"] != "0"


@pytest.mark.parametrize("key", ["“dummy-key”", "dummy-\nkey"])
def test_a_badly_pasted_key_pauses_the_job_and_costs_nothing(api, provider, monkeypatch, key):
    monkeypatch.setenv("ANTHROPIC_API_KEY", key)
    with shared_worker():
        run = api.run(map_spec(api, 2))
    assert (run["status"], run["cost_usd"]) == ("paused", "0")
    assert "ANTHROPIC_API_KEY" in run["reason"]


def test_an_error_message_that_no_database_can_store_still_settles(api, provider, worker):
    provider.script = lambda request: Fault(400, "invalid_request_error", "Bad\0text\ud800")
    run = api.run(map_spec(api, 1))
    assert (run["status"], run["cost_usd"]) == ("failed", "0")
    assert "Bad text" in run["reason"]


@pytest.mark.parametrize("verb", ["write", "step"])
def test_a_statement_that_can_never_work_fails_its_run_and_is_no_outage(api, admin, worker, monkeypatch, verb):
    def hopeless(*_):
        connection.cursor().execute(HOPELESS[connection.vendor])

    async def parent(ctx):
        return Outcome([child.status for child in await ctx.wait(await ctx.spawn(kids(2)))])

    async def kid(ctx):
        return Outcome(await getattr(ctx, verb)("try", hopeless) if ctx.run.spec["n"] else None)

    define(monkeypatch, parent=parent, kid=kid)
    assert api.wait(start(admin, "parent"))["output"] == ["done", "failed"]


def test_a_worker_frozen_in_a_transaction_goes_on_when_it_thaws(api, admin, worker, monkeypatch):
    tries = []

    def freeze(tx):
        tries.append(tx)
        if connection.vendor == "postgresql" and len(tries) == 1:
            tx.cursor.execute("SET LOCAL idle_in_transaction_session_timeout = 20")
            threading.Event().wait(0.2)
        return tx.query("SELECT 1", [])[0][0]

    async def frozen(ctx):
        return Outcome(await ctx.write("freeze", freeze))

    define(monkeypatch, frozen=frozen)
    assert api.wait(start(admin, "frozen"))["output"] == 1


def test_a_suspended_command_keeps_its_job_when_only_another_command_runs(admin):
    WorkerProcess.objects.create(
        id="asleep", pid=1, slots=1, calls=0, open_runs=0, shared=False, expires_at=timezone.now()
    )
    start(admin, "kid", pinned_to="asleep")
    for sweeper, left in (("another", "asleep"), ("", "")):
        with changing_runs() as tx:
            recovery.sweep(tx, sweeper, 1)
        assert Run.objects.get().pinned_to == left


def test_a_lease_is_renewed_while_the_journal_loads(api, admin, settings, monkeypatch):
    settings.LEASE_SECONDS = 1
    load = worker_module.load_journals

    def slow_load(runs):
        first = Run.objects.get().lease_expires
        eventually(Run.objects.filter(lease_expires__gt=first, deaths=0).exists, timeout=10)
        return load(runs)

    async def count_deaths(ctx):
        return Outcome(ctx.run.deaths)

    monkeypatch.setattr(worker_module, "load_journals", slow_load)
    define(monkeypatch, kid=count_deaths)
    with own_worker() as worker:
        assert api.wait(start(admin, "kid", started_at=timezone.now(), pinned_to=worker.id))["output"] == 0


def test_a_resumed_job_stores_its_prompt_again_after_a_deletion_took_it(api, admin, provider, worker, monkeypatch):
    async def ask(ctx):
        return Outcome((await ctx.call("ask", PROMPT, [user("Hello")])).text)

    define(monkeypatch, ask=ask)
    refused = api.wait(start(admin, "ask", cap=1))
    other = api.run(map_spec(api, 1, RULES_RECIPE))
    assert api.http.delete(f"/runs/{other['id']}").is_success
    assert not StoredPrompt.objects.exists()

    provider.script = lambda request: Say("Hi.", usage={"cache_read_input_tokens": 5})
    assert api.resume(refused, cap_usd="1")["output"] == "Hi."
    assert (len(provider.requests), StoredPrompt.objects.count()) == (1, 1)


def test_a_late_salvage_leaves_a_finished_result_alone(api, worker):
    run = api.run(map_spec(api, 2, RULES_RECIPE))
    control.salvage(run["id"])
    assert api.wait(run) == run
