from runs.models import SavedAgent
from runs.strategies.planner.spec import AgentSpec

ADD = "/admin/runs/savedagent/add/"


def submit(pages, address, **typed):
    form = pages.get(address).context["adminform"].form
    return pages.post(address, {field.name: field.value() for field in form if field.value()} | typed)


def test_an_agent_is_added_from_the_defaults(api, pages):
    submit(pages, ADD, name="poet", system_prompt="Rhyme.\r\nScan.", tools=["grep"], allowed=["researcher"])
    saved = AgentSpec(**SavedAgent.objects.get(name="poet").body)
    assert (saved.system_prompt, saved.tools, saved.allowed) == ("Rhyme.\nScan.", ["grep"], ["researcher"])
    assert saved.takes_a_prompt


def test_an_edit_keeps_all_that_was_not_touched(api, pages):
    spec = SavedAgent.objects.get(name="planner").body | {
        "tools": ["grep", "read_file"],
        "skills": [{"name": "haiku", "description": "How to write one.", "instructions": "Five, seven, five."}],
        "max_tokens": 900,
    }
    api.send("PUT", "/agents/poet", spec)
    poet = SavedAgent.objects.get(name="poet")
    submit(pages, f"/admin/runs/savedagent/{poet.id}/change/", system_prompt="Rhyme.")
    poet.refresh_from_db()
    assert AgentSpec(**poet.body) == AgentSpec(**spec | {"system_prompt": "Rhyme."})


def test_a_refusal_gives_the_reason_and_keeps_what_was_typed(pages):
    page = submit(pages, ADD, name="poet", system_prompt="Rhyme.", allowed=["planner"]).text
    assert "cannot be a subagent" in page and "Rhyme.</textarea>" in page
    assert "valid JSON" in submit(pages, ADD, name="poet", system_prompt="Rhyme.", input_schema="{").text
    assert not SavedAgent.objects.filter(name="poet").exists()
