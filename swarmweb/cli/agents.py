from pathlib import Path
from typing import Annotated, Any

import typer

from swarmweb.cli.common import Cap, Json

Project = Annotated[str | None, typer.Option(metavar="NAME_OR_FOLDER", help="A project for the agents to read.")]
SingleAgent = Annotated[bool, typer.Option("--single-agent", help="One agent alone, instead of a swarm.")]


def run_agent(
    agent: Annotated[str, typer.Argument(metavar="NAME_OR_FILE", help="A saved agent, or a .json or .toml spec.")],
    values: Annotated[
        list[str] | None, typer.Argument(metavar="FIELD=VALUE", help="Its input. Other than text, as JSON.")
    ] = None,
    project: Project = None,
    single_agent: SingleAgent = False,
    cap: Cap = None,
    json: Json = False,
) -> None:
    """Run an agent, such as the planner, with its subagents."""
    from runs.service.quotes import parse_spec
    from runs.strategies.planner.library import find_agent, read_agent_file
    from swarmweb.cli.following import launch_and_follow, report

    from_file = bool(Path(agent).suffix)
    spec = read_agent_file(Path(agent)) if from_file else find_agent(agent)
    launch = {
        "kind": "agent",
        "agent": spec.model_dump(exclude_unset=True) if from_file else agent,
        "input": dict(_field(pair, spec.input_schema) for pair in values or ()),
        "project": project_name(project),
        "single_agent": single_agent,
        "cap_usd": cap,
    }
    report(launch_and_follow(parse_spec(launch)), json)


def save(
    files: Annotated[list[Path], typer.Argument(metavar="FILE", help="Agent specs and SKILL.md files, in order.")],
) -> None:
    """Save agents, each under its file's name, and skills."""
    from runs.service.agents import save_agent, save_skill
    from runs.strategies.planner.library import read_agent_file, read_skill_file
    from swarmweb.accounts.people import first_admin

    for path in files:
        if path.suffix.lower() == ".md":
            skill, text = read_skill_file(path)
            typer.echo(f"Saved the skill {save_skill(first_admin(), skill.name, text)}.")
        else:
            typer.echo(f"Saved the agent {save_agent(first_admin(), path.stem, read_agent_file(path))}.")


def project_name(given: str | None) -> str | None:
    """A saved project of that name comes before a folder."""
    from runs.models import Project
    from runs.sources.projects import folder_project
    from swarmweb.accounts.people import first_admin

    if given and not Project.objects.filter(name=given).exists() and Path(given).is_dir():
        return folder_project(first_admin(), Path(given)).name
    return given


def _field(pair: str, schema: dict[str, Any]) -> tuple[str, Any]:
    import orjson

    from runs.refusal import BadInput

    name, equals, text = pair.partition("=")
    fields = schema.get("properties", {})
    if len(fields) == 1 and not (equals and name in fields):
        name, text = next(iter(fields)), pair  # The only field need not be named.
    elif not equals:
        raise BadInput(f"Give the input as FIELD=VALUE. Its fields: {', '.join(fields) or 'any'}.")
    if isinstance(field := fields.get(name), dict) and field.get("type") == "string":
        return name, text
    try:
        return name, orjson.loads(text)
    except orjson.JSONDecodeError:
        return name, text
