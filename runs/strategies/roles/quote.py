"""The price of a line-up, and the least cap whose shares let every role work."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache

from django.contrib.auth.models import User

from runs.agents import web
from runs.llm.prices import Model
from runs.models import Caps, SwarmRole
from runs.models.fields import to_json
from runs.models.pattern import MAX_LESSON_LENGTH
from runs.models.role import Stage
from runs.refusal import Refusal
from runs.sources.projects import find_project
from runs.strategies.roles import agents, learning
from runs.strategies.roles.bank import RECALLED
from runs.strategies.roles.lineup import assign_sources, choose_roles
from runs.strategies.roles.plan import Role, RolesPlan, Study
from runs.strategies.roles.postings import MAX_DOSSIER_BYTES
from runs.strategies.roles.spec import RolesLaunch
from runs.strategies.swarm import Line, Proposal, usable_model

TYPICAL_FINDINGS_BYTES = 3000
TYPICAL_FINDINGS_TOKENS = 800
TYPICAL_REPORT_TOKENS = 1500
LESSONS_BYTES = RECALLED * MAX_LESSON_LENGTH
WEB_ESTIMATE = (
    f"The web part is an estimate: the provider does not bound the tokens of its search and fetch tools. Each call may "
    f"search {web.SEARCHES} times and fetch {web.FETCHES} pages, and is held generously; if one passes its hold, "
    "the job stops."
)


def quote(launch: RolesLaunch, user: User, caps: Caps) -> Proposal:
    tasks = launch.every_task
    if launch.web and not caps.allow_web:
        raise Refusal(
            "web_off", "The web is off, because its cost cannot be bounded. An admin can allow it under Caps."
        )
    _check_count(len(tasks), "tasks", caps)
    project = find_project(user, launch.project) if launch.project else None
    known, model = list(SwarmRole.objects.all()), cache(usable_model)
    studies = [_study(launch, task, known, model, project is not None) for task in tasks]
    _check_count(max(len(study.roles) for study in studies), "roles", caps)
    plan = RolesPlan(
        studies=studies,
        project_id=project.id if project else "",
        roles_at_once=launch.roles_at_once,
        tasks_at_once=launch.tasks_at_once,
        teacher=model("cheap") if launch.learn else None,
    )
    return Proposal(
        label=tasks[0][:300] if len(tasks) == 1 else f"{len(tasks)} tasks: {tasks[0][:280]}",
        plan=plan,
        lines=_lines(plan),
        first_hold=sum(study.least for study in studies),
        children=len(studies[0].roles) if len(tasks) == 1 else len(tasks),
        role="learning",
        notes=list(_notes(launch, studies)),
        reads=[project] if project else [],
    )


def _check_count(count: int, what: str, caps: Caps) -> None:
    if count > caps.max_children:
        raise Refusal("fan_out_cap", f"{count} {what} are more than the {caps.max_children} that one swarm may have.")


def _study(
    launch: RolesLaunch, task: str, known: list[SwarmRole], model: Callable[[str], Model], has_project: bool
) -> Study:
    chosen, why = choose_roles(launch, task, known)
    roles = [
        Role(
            **{name: getattr(role, name) for name in ("name", "brief", "stage", "share", "max_turns", "tailored")},
            model=model(launch.model or role.model),
            source=source,
        )
        for role, source in zip(chosen, assign_sources(chosen, has_project, launch.web), strict=True)
    ]
    study = Study(task=task, roles=roles, why=why)
    for role in study.roles:
        role.least = agents.least_money(role, _opening(study, role) + LESSONS_BYTES)
    return study


def _opening(study: Study, role: Role) -> int:
    """The usual size of what a role is first told."""
    read = {Stage.REVIEW: len(study.at(Stage.RESEARCH)), Stage.SYNTHESIS: len(study.roles) - 1}.get(
        Stage(role.stage), 0
    )
    return len(to_json(study.task).encode()) + 100 + read * TYPICAL_FINDINGS_BYTES


def _lines(plan: RolesPlan) -> list[Line]:
    prices = defaultdict(list)
    for study in plan.studies:
        for role in study.roles:
            name = "synthesis" if role is study.writer else "role" if study.writer else "agent"
            prices[name].append(_price(study, role))
        if plan.teacher and study.writer:
            teacher = learning.teacher(plan.teacher, [role.name for role in study.roles])
            size = len(study.task.encode()) + learning.DOSSIER_BYTES
            prices["learning step"].append(
                (teacher.expected(size, 1, 200), teacher.worst(size + 1000 * len(study.roles)))
            )
    lines = [Line(name, len(each), sum(p[0] for p in each), sum(p[1] for p in each)) for name, each in prices.items()]
    if len(plan.studies) == 1:
        return lines
    return [Line("task", len(plan.studies), sum(line.expected for line in lines), sum(line.worst for line in lines))]


def _price(study: Study, role: Role) -> tuple[int, int]:
    """Expected and worst."""
    opening = _opening(study, role)
    longest = opening + LESSONS_BYTES + (0 if role.stage == Stage.RESEARCH else MAX_DOSSIER_BYTES)
    answer = TYPICAL_REPORT_TOKENS if role is study.roles[-1] else TYPICAL_FINDINGS_TOKENS
    expected = worst = 0
    for agent in agents.conversations(role, longest):
        expected += agent.expected(opening, max(agent.max_turns // 2, 1), answer)
        expected += web.typical_cost(agent.prompt) if agent.server_tools else 0
        worst += agent.worst(longest)
        longest += 4 * agent.max_tokens  # The next conversation is told this one's answer.
    return expected, worst


def _notes(launch: RolesLaunch, studies: list[Study]) -> Iterator[str]:
    for number, study in enumerate(studies, 1):
        weight = sum(role.share for role in study.roles)
        mixed = launch.web and launch.project
        roles = ", ".join(
            f"{role.title.lower()} {role.share / weight:.0%}{' (web)' * bool(mixed and role.source == 'web')}"
            for role in study.roles
        )
        line_up = f"{study.why}. {len(study.roles)} roles share the cap: {roles}." if study.writer else f"{study.why}."
        yield line_up if len(studies) == 1 else f"Task {number}: {study.why}. {len(study.roles)} in its line-up."
    if launch.web:
        yield WEB_ESTIMATE
    elif not launch.project:
        yield "With no project and no web, the report rests on the model's memory."
