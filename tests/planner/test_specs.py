import pytest
from hypothesis import given
from hypothesis import strategies as st

from runs.agents.skills import read_skill
from runs.models import Run, SavedAgent, SavedSkill
from runs.refusal import BadInput
from runs.sources.citations import Claim
from runs.strategies.planner.library import read_agent_file
from tests.messages_server import Say
from tests.support.agents import PLANNER, POINTS, agent_spec, events_of, launch_of, save_agent
from tests.support.people import api_of
from tests.support.projects import make_project

SKILL = "---\nname: haiku\ndescription: >\n  How to write\n  a haiku.\nlicense: MIT\n---\n\nFive, seven, five.\n"


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"system_prompt": ""}, "system_prompt"),
        ({"max_turn": 3}, "max_turn"),
        ({"input_schema": {"type": "thing"}}, "not a valid JSON schema"),
        ({"output_schema": {"type": "array"}}, "must describe an object"),
        ({"output_schema": {"type": "object"}}, "no properties"),
        ({"tools": ["write_file"]}, "Agents only read"),
        ({"skills": ["absent"]}, "no skill “absent”"),
        ({"subagents": {"allowed": ["absent"]}}, "no agent “absent”"),
        ({"subagents": {"allowed": ["planner"]}}, "“planner” cannot be a subagent"),
    ],
)
def test_a_bad_spec_is_refused_when_saved(api, change, said):
    assert said in api.refusal("/agents/new", agent_spec("new") | change, "PUT")["detail"]
    assert not SavedAgent.objects.filter(name="new").exists()


def test_a_subagent_must_keep_taking_a_prompt(api):
    spec = agent_spec("researcher", input_schema={"type": "object", "required": ["topic"]})
    assert "subagent of “planner”" in api.refusal("/agents/researcher", spec, "PUT")["detail"]


def test_only_an_admin_saves_agents(member):
    assert api_of(member).http.put("/agents/new", json=agent_spec("new")).status_code == 403


def test_admin_pages_check_what_is_saved(pages):
    assert "begins with its name" in pages.post("/admin/runs/savedskill/add/", {"text": "No front matter"}).text
    pages.post("/admin/runs/savedskill/add/", {"text": SKILL})
    assert SavedSkill.objects.get(name="haiku").description == "How to write a haiku."


def test_bad_input_is_refused_before_any_spend(api, provider):
    refusal = api.refusal("/runs", PLANNER | {"input": {"question": 3}})
    assert (refusal["code"], "question" in refusal["detail"]) == ("bad_input", True)
    assert (Run.objects.count(), provider.requests) == (0, [])


@pytest.mark.parametrize(("bad_replies", "status"), [(2, "done"), (3, "failed")])
def test_invalid_output_gets_two_retries_that_are_not_turns(api, provider, worker, bad_replies, status):
    provider.script, provider.faults = lambda request: POINTS, [{"points": ["Only one."]}] * bad_replies
    run = api.run(launch_of("researcher"))

    assert (run["status"], len(provider.requests)) == (status, 3)
    assert "less than 3 items" in provider.requests[1].last
    kinds = [event["kind"] for event in events_of(api, run)]
    assert kinds[2:8] == ["turn_start", *["assistant_text", "output_retry"] * 2, "assistant_text"]


def test_the_researcher_is_held_to_one_sentence_a_point(api, provider, worker):
    single = {"points": ["Prof. Lee weighed Redis vs. SQS.", "It costs $1.50, e.g. in the U.S. East.", "Three."]}
    provider.script, provider.faults = lambda request: single, [{"points": ["It works. It is fast.", "Two.", "Three."]}]
    assert api.run(launch_of("researcher"))["output"] == single
    assert "A second sentence" in provider.requests[1].last.partition("Its schema")[0]


def test_a_skill_is_described_at_first_and_loaded_on_demand(api, provider, worker):
    api.send("PUT", "/skills/haiku", {"text": SKILL})
    save_agent(api, "poet", skills=["haiku"])
    provider.faults = [Say(tools=[("load_skill", {"name": "haiku"}), ("load_skill", {"name": "sonnet"})])]
    api.run(launch_of("poet"))

    first, second = provider.requests
    assert "haiku: How to write a haiku." in str(first.body)
    assert "Five, seven" not in str(first.body)
    assert [result["content"] for result in second.tool_results] == [
        "Five, seven, five.",
        "There is no such skill. Yours are: haiku.",
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_spec_file_may_name_a_skill_file_as_windows_saves_it(tmp_path, encoding):
    (tmp_path / "SKILL.md").write_text(SKILL, encoding, newline="\r\n")
    (tmp_path / "poet.toml").write_text('system_prompt = "Write."\nskills = ["SKILL.md"]', encoding, newline="\r\n")
    assert read_agent_file(tmp_path / "poet.toml").skills == [read_skill(SKILL)]


@given(st.text("ab:-[]{}&*!\n '\"\0", max_size=40))
def test_any_front_matter_gives_a_skill_or_a_refusal(noise):
    try:
        assert read_skill(f"---\nname: a\ndescription: b{noise}\n---\nText").instructions.endswith("Text")
    except BadInput as refusal:
        assert refusal.detail


@pytest.mark.parametrize(("quote", "status"), [("LIMIT = 5", "done"), ("LIMIT = 6", "failed")])
def test_citations_in_an_output_are_checked_against_the_project(api, admin, provider, worker, quote, status):
    make_project(admin, {"a.py": "import os\nLIMIT = 5\n"})
    cited = {"path": "a.py", "start_line": 1, "end_line": 1, "quote": quote}
    provider.script = lambda request: {"text": "It is five.", "citations": [cited]}
    spec = agent_spec("reader", output_schema=Claim.model_json_schema(), tools=["grep"])
    assert "needs a project" in api.refusal("/runs", launch_of(spec))["detail"]

    run = api.run(launch_of(spec, project="demo"))
    assert (run["status"], provider.requests[0].tools) == (status, ["grep"])
    assert run["output"] is None or run["output"]["citations"][0]["start_line"] == 2


def test_a_colon_in_a_skills_description_is_explained():
    with pytest.raises(BadInput, match="Put a value that has a colon in quotes"):
        read_skill("---\nname: pdf\ndescription: Use when: a PDF is given\n---\nRead it.")
