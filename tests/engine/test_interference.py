"""A seeded storm of cancels, pauses, resumes and takeovers, on a tree of windows three levels deep."""

import random
import time
from collections import Counter

import pytest
from django.db.models import Sum

from runs.engine import control, recovery
from runs.engine.outcomes import Outcome
from runs.llm.prompt import user
from runs.models import Budget, Run, Span, Spend, Status
from runs.models.run import UNFINISHED, can_resume, lineage
from runs.tasks import changing_runs
from tests.support.api import nanos
from tests.support.programs import PROMPT, define, kids, start

CAP = nanos("1")


def branch(kind, count, window):
    async def body(ctx):
        children = await ctx.wait(await ctx.spawn(kids(count, kind), window=window))
        whole = [child.output for child in children if child.status == Status.DONE and not child.partial]
        return Outcome(sum(whole), partial=len(whole) < count)

    return body


async def leaf(ctx):
    for turn in ("first", "second"):
        await ctx.call(turn, PROMPT, [user(f"{ctx.run.id} {turn}")])
    return Outcome(1)


def interfere(tx, chance, root_id):
    root, some = tx.run(root_id), chance.choice(sorted(Run.objects.values_list("id", flat=True)))
    if can_resume(root.status, Run.objects.get(id=root_id).partial) and chance.random() < 0.8:
        control.reopen(tx, root_id, CAP)
    elif (action := chance.choice(["cancel", "cancel", "cancel all", "pause", "take over", "nothing"])) == "pause":
        control.pause(tx, root_id, "Paused.")
    elif action == "take over":
        Run.objects.exclude(lease="").update(lease_expires=tx.now, deaths=0)
        recovery.sweep(tx, "", 20)
    elif action != "nothing":
        control.halt(tx, some if action == "cancel" else root_id, Status.CANCELLED, "Cancelled.")
    tx.flush()


def check_books():
    runs = list(Run.objects.all())
    held, cost = Counter(), Counter()
    for span in Span.objects.defer("request", "reply"):
        for run_id in lineage(span.run_id):
            held[run_id] += span.hold * (span.state == "held")
            cost[run_id] += span.cost
    for run in runs:
        unfinished = [child for child in runs if child.parent_run_id == run.id and child.status in UNFINISHED]
        assert (run.open_children, run.active_children) == (len(unfinished), sum(not c.gated for c in unfinished))
        assert (run.held, run.cost) == (held[run.id], cost[run.id])
    root = next(run for run in runs if run.parent_run_id is None)
    totals = Budget.objects.filter(id__startswith="day").aggregate(
        held=Sum("held", default=0), spent=Sum("spent", default=0)
    )
    assert totals == {"held": root.held, "spent": root.cost}
    assert Spend.objects.aggregate(cost=Sum("cost", default=0))["cost"] == root.cost


@pytest.mark.parametrize("seed", range(2))
def test_counters_and_money_stay_true_and_the_job_ends_whole(api, admin, provider, worker, monkeypatch, seed):
    chance = random.Random(seed)
    provider.latency = 0.03
    define(monkeypatch, root=branch("page", 6, 2), page=branch("leaf", 6, 3), leaf=leaf)
    run = start(admin, "root", cap=CAP)
    for _ in range(40):
        time.sleep(chance.random() / 25)
        with changing_runs() as tx:
            interfere(tx, chance, run["id"])
            check_books()

    if (run := api.wait(run))["status"] != "done" or run["partial"]:
        run = api.resume(run)
    if run["partial"]:  # It was only paused, so that resume reopened nothing.
        run = api.resume(run)
    assert (run["status"], run["output"]) == ("done", 36)
    with changing_runs():
        check_books()
    assert provider.bill <= nanos(api.wait(run)["cost_usd"])
