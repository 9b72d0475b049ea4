import orjson
import pytest
from asgiref.sync import async_to_sync

from runs.models import Run
from runs.service.event_stream import follow
from tests.messages_server import Say
from tests.support.agents import PLANNER, agent_spec, events_of, launch_of, play_planner, save_agent, tasks
from tests.support.projects import make_project

pytestmark = pytest.mark.usefixtures("provider", "worker")


@async_to_sync
async def streamed(user, run, last_seen=""):
    return [orjson.loads(part.partition("data: ")[2]) async for part in follow(user, run["id"], last_seen)]


def test_the_form_is_built_from_the_input_schema(api, pages):
    properties = {
        "topic": {"type": "string", "description": "What about."},
        "count": {"type": "integer", "maximum": 5},
        "tone": {"enum": ["dry", "warm"]},
        "strict": {"type": "boolean"},
        "tags": {"type": "array", "items": {"type": "string"}},
        "extra": {"type": "object"},
    }
    save_agent(api, "typed", input_schema={"type": "object", "required": ["topic"], "properties": properties})
    assert "What about." in pages.get("/runs/new/?kind=agent&agent=typed").text

    typed = {"topic": "Tea", "count": "9", "tone": "dry", "strict": "False", "tags": "a\r\nb", "extra": '{"x": 1}'}
    form = {"agent": "typed", "launch": "", "launch_key": "k"} | {f"input.{name}": v for name, v in typed.items()}
    assert "count: 9 is greater than the maximum" in pages.post("/runs/new/?kind=agent", form).text
    pages.post("/runs/new/?kind=agent", form | {"input.count": "2"})
    run = Run.objects.get()
    assert run.spec["input"] == typed | {"count": 2, "strict": False, "tags": ["a", "b"], "extra": {"x": 1}}
    assert "a\nb</textarea>" in pages.get(f"/runs/new/?again={run.id}").text


def test_an_unsaved_agent_can_be_run_again(api, pages):
    run = api.run(launch_of(agent_spec("once")))
    assert "Go.</textarea>" in pages.get(f"/runs/new/?again={run['id']}").text


def test_the_run_page_shows_the_answer_the_subagents_and_the_timeline(api, pages, provider):
    provider.script = play_planner
    provider.faults = [Say("<b>Splitting</b> it.", tools=tasks("researcher", "Half 1?", "<b>Half</b> 2?").tools)]
    run = api.run(PLANNER)
    page = pages.get(f"/runs/{run['id']}/").text
    for shown in ("<strong>scatters</strong>", "2 · researcher", "Child ended", "subagent_end", "prompt: Half 1?"):
        assert shown in page
    assert "points: One.; Two.; Three." in page and "{&quot;" not in page
    assert "&lt;b&gt;Splitting" in page
    assert "<b>Half" not in page + pages.get(f"/runs/{run['id']}-2/").text


def test_the_stream_of_a_live_run_is_its_timeline_and_can_be_picked_up(api, admin, provider):
    provider.script, provider.latency = play_planner, 0.2
    run = api.post("/runs", PLANNER)
    live = [event["id"] for event in streamed(admin, run)]

    assert live == [event["id"] for event in events_of(api, run)]
    assert [event["id"] for event in streamed(admin, run, live[4])] == live[5:]


@pytest.mark.parametrize(("project", "note"), [("demo", "named in the text were not"), (None, "has no source")])
def test_the_page_says_what_was_not_checked(admin, api, pages, provider, project, note):
    make_project(admin, {"sky.py": "BLUE = True\n"})
    provider.script = play_planner
    run = api.run(PLANNER | {"project": project})
    for shown in (run, api.children(run)[0]):
        assert note in pages.get(f"/runs/{shown['id']}/").text
