import asyncio
from collections import Counter

from tests.support.agents import PLANNER, SYNTHESIS, play_planner, tasks
from tests.support.api import eventually, nanos
from tests.support.crashes import on_both_databases
from tests.support.roles import play_roles, role_of, roles_spec

PLANNER_STAGES = ("splitting", "researching", "writing")
ROLE_STAGES = ("explorer", "briefing", "verifier", "synthesizer", "learning")


def place_of(request):
    """Which job sent a request, named for the stage that it is to be killed at, and which stage it is in."""
    job = request.first.removeprefix("Task: ").split()[0]
    if job in ROLE_STAGES:
        return job, role_of(request)
    return job, "researching" if "half" in request.first else "splitting" if request.turn == 1 else "writing"


@on_both_databases
def test_both_swarms_survive_sigkill_at_each_stage(provider, doomed):
    stuck, killed = set(), []

    async def script(sent):
        job, stage = place_of(sent)
        while job == stage and not killed:
            stuck.add(job)
            await asyncio.sleep(0.05)
        if stage == "splitting":
            return tasks("researcher", f"{job} half 1", f"{job} half 2")
        return play_roles(sent) if job in ROLE_STAGES else play_planner(sent)

    provider.script = script
    api = doomed.api
    runs = {stage: api.post("/runs", PLANNER | {"input": {"question": stage}}) for stage in PLANNER_STAGES}
    runs |= {stage: api.post("/runs", roles_spec(task=stage, depth=8)) for stage in ROLE_STAGES}
    eventually(lambda: stuck == runs.keys())
    doomed.kill()
    killed.append(True)

    ended = {stage: api.wait(run) for stage, run in runs.items()}
    for stage, run in ended.items():
        assert (run["status"], run["partial"]) == ("done", False)
        if stage in ROLE_STAGES:
            assert (len(api.children(run)), len(run["output"]["claims"])) == (7, 12)
        else:
            assert (len(api.children(run)), run["output"]) == (2, SYNTHESIS)
        sent = Counter(str(one.body) for one in provider.requests if place_of(one)[0] == stage)
        in_flight = sum(span["state"] == "unconfirmed" for span in api.spans(run))
        assert 1 <= sent.total() - len(sent) <= in_flight
    assert (len(api.all("/patterns")), len(api.all("/lessons"))) == (7 * len(ROLE_STAGES), len(ROLE_STAGES))
    assert provider.bill <= sum(nanos(run["cost_usd"]) for run in ended.values())
