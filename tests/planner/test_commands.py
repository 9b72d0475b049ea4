import json

from tests.support.agents import agent_spec


def test_an_agent_is_saved_from_files_and_run_with_typed_input(provider, command, tmp_path):
    (tmp_path / "SKILL.md").write_text("---\nname: tea\ndescription: Making tea.\n---\nBoil water.")
    properties = {"topic": {"type": "string"}, "cups": {"type": "integer"}}
    spec = agent_spec("Brew.", skills=["tea"], input_schema={"type": "object", "properties": properties})
    (tmp_path / "brewer.json").write_text(json.dumps(spec))
    assert command("save", tmp_path / "SKILL.md", tmp_path / "brewer.json").exit_code == 0

    done = command("agent", "brewer", "topic=12", "cups=2", "--json")
    assert (done.exit_code, json.loads(done.stdout)["output"]) == (0, {"text": "billing"})
    assert json.loads(provider.requests[0].first) == {"topic": "12", "cups": 2}
