from typing import Annotated

import typer

from swarmweb.cli.agents import Project, SingleAgent, project_name
from swarmweb.cli.common import Cap, Json


def roles(
    tasks: Annotated[list[str], typer.Argument(metavar="TASK", help="Each in quotes. Several share the cap.")],
    project: Project = None,
    web: Annotated[bool, typer.Option("--web", help="Search the web, if an admin allows it.")] = False,
    depth: Annotated[int | None, typer.Option(help="1 to 10. Default: estimated from the task.")] = None,
    size: Annotated[int | None, typer.Option(help="How many roles.")] = None,
    role: Annotated[list[str] | None, typer.Option(metavar="NAME", help="A role to use; may be repeated.")] = None,
    single_agent: SingleAgent = False,
    at_once: Annotated[int, typer.Option(help="How many tasks run at once.")] = 2,
    learn: Annotated[bool, typer.Option(help="Recall lessons, and learn new ones.")] = True,
    cap: Cap = None,
    json: Json = False,
) -> None:
    """Study a task from several sides, for one report."""
    from runs.refusal import BadInput
    from runs.service.quotes import parse_spec
    from swarmweb.cli.following import launch_and_follow, report

    if len(tasks) > 1 and all(len(task.split()) == 1 and task.isascii() for task in tasks):
        raise BadInput("Each argument is a task of its own, and these are single words. Put the task in quotes.")
    line_up = {"depth": depth, "size": size, "roles": role or [], "single_agent": single_agent}
    options = {"project": project_name(project), "web": web, "tasks_at_once": at_once, "learn": learn, "cap_usd": cap}
    spec = parse_spec({"kind": "roles", "task": tasks[0], "tasks": tasks[1:], **line_up, **options})
    report(launch_and_follow(spec), json)
