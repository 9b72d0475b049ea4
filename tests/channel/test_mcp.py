"""The official client, over both transports."""

import asyncio
import socket
import subprocess
import sys
import threading

import httpx2
import pytest
import uvicorn

from runs.models import Run
from runs.models.fields import to_json
from swarmweb.accounts.models import ApiToken
from swarmweb.asgi import application
from swarmweb.mcp.replies import OUTPUT_CHARACTERS
from tests.support.channels import FILES, TASK, Gate, cast, channel_spec, done, spawn
from tests.support.mcp import call, over_http, over_stdio
from tests.support.people import restrict
from tests.support.projects import write_files

TOOLS = "chat_swarm_start chat_swarm_status chat_swarm_post research_start run_start run_quote run_status run_cancel"


def calls_as(user, *calls, mode="auto"):
    async def make(token):
        async with over_http("http://localhost", token, mode, transport=httpx2.ASGITransport(application)) as client:
            return [await call(client, tool, **arguments) for tool, arguments in calls]

    return asyncio.run(make(ApiToken.issue(user)))


async def start_and_steer(client, gate):
    assert [tool.name for tool in (await client.list_tools()).tools] == TOOLS.split()
    started = await call(client, "chat_swarm_start", task=TASK, project="demo", max_agents=2, max_turns=9)
    assert started["url"].endswith(f"/runs/{started['run_id']}/")
    await asyncio.to_thread(gate.wait)
    status = await call(client, "chat_swarm_status", swarm=started["swarm"])
    assert (status["conclusion"], status["agents"]["scout"]) == (None, "working")
    posted = await call(client, "chat_swarm_post", swarm=started["swarm"], text="Mind the tax.")
    assert posted["woke"] == ["lead"]
    return started["swarm"]


async def poll(client, swarm):
    status = await call(client, "chat_swarm_status", swarm=swarm, wait_seconds=50)
    assert (status["status"], status["conclusion"]) == ("done", "With tax.")


@pytest.fixture
def gate(provider):
    """The scout reports once the lead has heard the direction, and the lead concludes from both."""
    gate = Gate()

    def lead(waking):
        if waking.heard("tax"):
            gate.opened.set()
        concludes = waking.heard("fee") or waking.heard("nudge")
        return [spawn("scout")] if waking.heard(TASK) else [done("With tax.")] if concludes else []

    provider.script = cast(lead, lambda waking: gate.then([waking.reply("It adds a fee.")]))
    return gate


@pytest.fixture
def url():
    """The web app on a real socket, in this process."""
    server = uvicorn.Server(uvicorn.Config(application, lifespan="off", log_config=None))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        server.should_exit = True
        thread.join()


def test_start_steer_and_poll_over_http_and_a_bad_token_is_refused(admin, project, provider, gate, worker, url):
    good_token = ApiToken.issue(admin)

    async def use(token):
        async with over_http(url, token) as client:
            await poll(client, await start_and_steer(client, gate))

    with pytest.raises(ExceptionGroup):
        asyncio.run(use("sw_wrong"))
    assert provider.requests == []
    good = {"Authorization": f"Bearer {good_token}"}
    for headers, status in [
        ({}, 401),
        ({"Authorization": "Bearer sw_wrong"}, 401),
        (good | {"Host": "other.example"}, 421),
        (good | {"Origin": "http://other.example"}, 403),
    ]:
        assert httpx2.post(f"{url}/mcp", json={}, headers=headers, trust_env=False).status_code == status
    assert httpx2.get(f"{url}/mcp", headers=good, trust_env=False).status_code == 405
    asyncio.run(use(good_token))


def test_start_steer_and_poll_over_stdio_across_a_restart_with_no_server(provider, gate, installation, tmp_path):
    folder = write_files(tmp_path / "demo", FILES)
    installation.environment["SWARMWEB_PUBLIC_URL"] = "https://swarm.test"
    script, restarted = provider.script, Gate()
    provider.script = lambda request: late(request) if "It adds a fee." in request.first else script(request)

    async def late(request):
        return await restarted.then(await script(request))

    async def use():
        async with over_stdio(installation, folder) as client:
            swarm = await start_and_steer(client, gate)
            assert (await call(client, "run_status", run_id=swarm))["url"] == f"https://swarm.test/runs/{swarm}/"
            await asyncio.to_thread(restarted.wait)
        restarted.opened.set()
        async with over_stdio(installation, folder) as client:
            await poll(client, swarm)

    asyncio.run(use())


def test_the_tools_keep_the_same_permissions_and_caps(api, admin, member, viewer, project, provider):
    run = api.post("/runs", channel_spec())["id"]
    steer = [("chat_swarm_post", {"swarm": run, "text": "Hi"}), ("run_cancel", {"run_id": run})]
    start = ("run_start", {"spec": channel_spec()})
    assert all("forbidden" in reply for reply in calls_as(viewer, *steer, start) + calls_as(member, *steer))
    assert calls_as(viewer, ("chat_swarm_status", {"swarm": run}))[0]["status"] == "queued"

    quote, dear, unknown = calls_as(
        member,
        ("run_quote", {"spec": channel_spec()}),
        ("chat_swarm_start", {"task": TASK, "project": "demo", "cap_usd": "500"}),
        ("research_start", {"question": TASK, "project": "dmeo"}),
        mode="legacy",
    )
    assert quote == api.post("/quotes", channel_spec())
    assert "cost_cap" in dear
    assert "The projects are: demo." in unknown

    restrict(project)
    looks = [("chat_swarm_status", {"swarm": run}), ("run_status", {"run_id": run})]
    *hidden, quote, launch = calls_as(member, *looks, *steer, ("run_quote", {"spec": channel_spec()}), start)
    assert all("not_found" in reply for reply in hidden)
    assert ("no project" in quote, "none yet" in launch) == (True, True)
    assert calls_as(admin, *steer)[1]["status"] == "cancelled"
    assert Run.objects.count() == 1


def test_a_misspelt_cap_is_refused_rather_than_dropped(admin, project, provider):
    (reply,) = calls_as(admin, ("chat_swarm_start", {"task": TASK, "project": "demo", "cap": "0.5"}))
    assert "cap_usd, evidence, but not cap." in reply
    assert not Run.objects.exists()


def test_research_is_started_and_its_answer_fetched(admin, project, provider, worker):
    (started,) = calls_as(admin, ("research_start", {"question": TASK, "project": "demo", "briefs": ["Read."]}))
    (status,) = calls_as(admin, ("run_status", {"run_id": started["run_id"], "wait_seconds": 50}))
    assert (status["status"], "claims" in status["output"]) == ("done", True)


def test_a_long_output_is_shortened(api, admin, project, provider):
    run = api.post("/runs", channel_spec())["id"]
    Run.objects.update(output={"answer": "word " * 500, "claims": [{"text": "word " * 200}] * 500})
    (status,) = calls_as(admin, ("run_status", {"run_id": run}))
    assert status["shortened"]
    assert status["output"]["answer"] == "word " * 500
    assert len(to_json(status["output"])) <= OUTPUT_CHARACTERS


def test_the_web_app_starts_without_the_sdk(installation):
    check = "import sys, swarmweb.cli, swarmweb.asgi, swarmweb.urls; sys.exit('mcp' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check], env=installation.environment).returncode == 0
