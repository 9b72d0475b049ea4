"""Which roles study a task, and which source each may read."""

import tomllib
from pathlib import Path

from runs.llm.prompt import prompt_text
from runs.models import SwarmRole
from runs.models.role import Stage
from runs.refusal import BadInput
from runs.strategies.roles.depth import estimate_depth, size_for
from runs.strategies.roles.plan import Source
from runs.strategies.roles.spec import RolesLaunch

ALONE = prompt_text(__file__, "alone")
ALONE_TURNS = 20


def choose_roles(launch: RolesLaunch, task: str, known: list[SwarmRole]) -> tuple[list[SwarmRole], str]:
    """The line-up in the order that it runs, and why it was chosen."""
    if launch.single_agent or (launch.size == 1 and not launch.roles):
        alone = SwarmRole(name="single_agent", brief=ALONE, model="smart", max_turns=ALONE_TURNS)
        return [alone], "One agent, as asked"
    ranked = [role for role in known if role.stage != Stage.SYNTHESIS]  # A size also counts the synthesizer.
    if launch.roles:
        chosen, why = [_named(name, known) for name in launch.roles], "The roles asked for"
    elif launch.size:
        if launch.size > (most := len(ranked) + 1):
            raise BadInput(f"There are {most} roles, so the size can be {most} at most.")
        chosen, why = ranked[: launch.size - 1], f"Size {launch.size}, as asked"
    elif launch.depth:
        chosen, why = ranked[: size_for(launch.depth) - 1], f"Depth {launch.depth}, as asked"
    else:
        estimate = estimate_depth(task)
        chosen = ranked[: size_for(estimate.depth) - 1]
        why = f"Depth {estimate.depth}, estimated because {estimate.why}"

    workers = [role for role in dict.fromkeys(chosen) if role.stage != Stage.SYNTHESIS]
    writer = next((role for role in [*chosen, *known] if role.stage == Stage.SYNTHESIS), None)
    if writer is None:
        raise BadInput("No role has the synthesis stage, so nobody could write the report. An admin can add one.")
    if not workers:
        raise BadInput("A line-up needs a role other than the synthesizer.")
    return [*sorted(workers, key=lambda role: role.stage == Stage.REVIEW), writer], why


def assign_sources(roles: list[SwarmRole], has_project: bool, has_web: bool) -> list[Source]:
    """No role gets both, or it could send the project's text out. Reviewers see that text, so they keep the project."""
    workers = [role for role in roles if role.stage != Stage.SYNTHESIS]
    on_web = workers if has_web else []
    if has_project and has_web:
        researchers = [role for role in workers if role.stage == Stage.RESEARCH]
        on_web = ([role for role in researchers if role.prefers_web] or researchers[:1])[: len(workers) - 1]
        if not on_web:
            raise BadInput("One agent never gets both a project and the web. Choose one, or add a researching role.")
    others: Source = "project" if has_project else "memory"
    return ["web" if role in on_web else others if role in workers else "memory" for role in roles]


def _named(name: str, known: list[SwarmRole]) -> SwarmRole:
    for role in known:
        if str(role).casefold() == str(SwarmRole(name=name.strip())).casefold():
            return role
    raise BadInput(f"There is no role “{name[:80]}”. The roles are: {', '.join(role.name for role in known)}.")


def seed_roles() -> None:
    """Only into an empty table, so that a role that an admin deleted stays deleted."""
    if not SwarmRole.objects.exists():
        shipped = tomllib.loads((Path(__file__).parent / "roles.toml").read_text("utf-8"))
        SwarmRole.objects.bulk_create(
            SwarmRole(name=name, **role | {"brief": " ".join(role["brief"].split())}) for name, role in shipped.items()
        )
