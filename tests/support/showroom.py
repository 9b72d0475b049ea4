"""Fills a server with every swarm in every state, and names the pages that show them."""

import asyncio
import inspect
from decimal import Decimal

from tests.campaign.players import FILES, play
from tests.messages_server import Fault, Say
from tests.support import agents, channels, research, roles, suites
from tests.support.api import eventually
from tests.support.maps import MODEL_RECIPE, map_spec, rate_by_number

# What there is to see before anything has run.
SECTIONS = {
    "home": "/",
    "runs": "/runs/",
    "evals": "/evals/",
    "projects": "/projects/",
    "datasets": "/datasets/",
    "patterns": "/patterns/",
    "costs": "/costs/",
}
FORMS = {
    **{f"launch-{kind}": f"/runs/new/?kind={kind}" for kind in ("map", "research", "agent", "roles", "channel")},
    "recipes": "/recipes/",
    "recipe-form": "/recipes/triage-rules/edit/",
    "project-form": "/projects/new/",
    "suite-form": "/evals/suites/new/",
    "settings": "/settings/",
    "account": "/account/",
    "api": "/api/docs",
    "admin": "/admin/",
    "admin-caps": "/admin/runs/caps/",
    "admin-list": "/admin/runs/swarmrole/",
    "admin-agent": "/admin/runs/savedagent/add/",
    "admin-person": "/admin/accounts/person/add/",
}
TICKET = "Since Monday the export stops half way, and finance needs the totals for the close of the month. " * 2


def tickets(count):
    return "id,text\n" + "".join(f't{number},"{TICKET}Ticket {number}"\n' for number in range(count))


def answer(request):
    if not request.schema or "sev" not in request.schema["properties"]:
        return play(request)
    return {"sev": 1} if "Keep calm" in request.system else rate_by_number(request)


def swarms(api, items):
    return {
        "research": research.spec(),
        "agent": agents.PLANNER,
        "roles": roles.roles_spec(project="demo"),
        "channel": channels.channel_spec(),
        "map": map_spec(api, tickets(items), "urgency", reuse=False),
    }


def run_pages(state, runs):
    return {f"{state}-{kind}": f"/runs/{run['id']}/" for kind, run in runs.items()}


def run_all(api, specs):
    launched = {kind: api.post("/runs", spec) for kind, spec in specs.items()}
    return {kind: api.wait(run) for kind, run in launched.items()}


def finished(api, provider, folder):
    for name, text in FILES.items():
        (path := folder / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    project = api.post("/projects", {"name": "demo", "path": str(folder)})
    api.send("PUT", "/recipes/urgency", MODEL_RECIPE)
    provider.script = answer
    runs = run_all(api, swarms(api, 6))
    assert {run["status"] for run in runs.values()} == {"done"}
    return run_pages("done", runs) | {
        "span": f"/runs/{runs['agent']['id']}/?span={api.spans(runs['agent'])[0]['id']}",
        "item": f"/runs/{api.children(runs['map'])[0]['id']}/",
        "delete": f"/runs/{runs['map']['id']}/delete/",
        "project": f"/projects/{project['id']}/?q=total",
        "file": f"/snapshots/{project['snapshot']['id']}/files/cart.py",
        "cost-runs": "/costs/runs/",
    }


def evaluated(api):
    suite = suites.make_suite(api, items=tickets(12))
    baseline = suites.set_baseline(api, suite)
    [golden] = api.all(f"/suites/{suite['id']}/goldens")
    calm = MODEL_RECIPE | {"instructions": "Keep calm: nothing is urgent."}
    suites.change(api, suite, spec=suite["spec"] | {"recipe": calm})
    regression = suites.evaluate(api, suite)
    assert regression["verdict"] == "regression"
    return {
        "suite": f"/evals/suites/{suite['id']}/",
        "evaluate": f"/evals/suites/{suite['id']}/evaluate/",
        "golden": f"/evals/goldens/{golden['id']}/",
        "pass": f"/evals/{baseline['id']}/",
        "regression": f"/evals/{regression['id']}/",
    }


def stopped(api, provider):
    provider.script = lambda request: Fault(400, "invalid_request_error")
    failed = run_all(api, swarms(api, 3))
    provider.script = lambda request: Say({"sev": 2}, output_tokens=request.body["max_tokens"])
    spec = map_spec(api, tickets(20), "urgency", reuse=False)
    exhausted = api.run(spec | {"cap_usd": str(3 * Decimal(api.post("/quotes", spec)["expected_usd"]))})
    assert ({run["status"] for run in failed.values()}, exhausted["status"]) == ({"failed"}, "exhausted")
    return run_pages("failed", failed) | run_pages("exhausted", {"map": exhausted})


def running(api, provider):
    """Each swarm gets its first replies and then no more, and the map has more items than there are call slots."""

    async def script(request):
        if not replies:
            await asyncio.Event().wait()
        replies.pop()
        return await reply if inspect.isawaitable(reply := answer(request)) else reply

    api.caps(max_concurrent_calls=16, reason="Few enough for items to wait")
    runs, replies, provider.script = {}, [], script
    for kind, spec in swarms(api, 24).items():
        replies.extend(range(3 if kind == "map" else 1))
        runs[kind] = api.post("/runs", spec)
        eventually(lambda: not replies)
    cancelled = api.post("/runs", research.spec())
    api.post(f"/runs/{cancelled['id']}/cancel")
    evaluation = api.post(f"/suites/{api.all('/suites')[0]['id']}/evaluations", {})
    others = {"running-evaluation": f"/evals/{evaluation['id']}/", "workers": "/workers/"}
    return run_pages("running", runs) | run_pages("cancelled", {"research": cancelled}) | others
