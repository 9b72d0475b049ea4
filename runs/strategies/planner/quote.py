"""The price of an agent and of the subagents that it may start."""

from collections.abc import Iterator

from django.contrib.auth.models import User

from runs.agents.agent import Agent
from runs.llm.prompt import BYTES_PER_TOKEN
from runs.llm.schemas import Schema
from runs.models import Caps
from runs.models.fields import to_json
from runs.refusal import BadInput
from runs.sources.projects import find_project
from runs.strategies.planner.library import check_agent, find_agent, find_skills
from runs.strategies.planner.plan import Assignment, Limits, Member, Team
from runs.strategies.planner.spec import AgentLaunch, AgentSpec
from runs.strategies.planner.task_tool import Delegation
from runs.strategies.swarm import Line, Proposal, usable_model

UNSAVED = "unsaved agent"
TYPICAL_PROMPT_BYTES = 600
TYPICAL_ANSWER_TOKENS = 400
TYPICAL_READING_TURNS = 2


def quote(launch: AgentLaunch, user: User, caps: Caps) -> Proposal:
    name, spec = (launch.agent, find_agent(launch.agent)) if isinstance(launch.agent, str) else (UNSAVED, launch.agent)
    spec = spec.model_copy(update={"model": launch.model or spec.model})
    check_agent(name, spec)
    _check_input(launch, spec)
    project = find_project(user, launch.project) if launch.project else None
    limits = Limits(levels=0 if launch.single_agent else caps.max_depth, fan_out=caps.max_children).within(spec)
    team = Team(
        members=_members(name, spec, limits.levels, project is not None),
        project_id=project and project.id,
        max_subagents=caps.max_children,
        single_agent=launch.single_agent,
    )
    plan = Assignment(agent=name, input=launch.input, limits=limits, team=team)
    top, opening = _agent(team, name, limits), len(to_json(plan.opening).encode())
    if (top.prompt.size + opening) // BYTES_PER_TOKEN > top.model.context_window:
        raise BadInput(f"The input and the agent's prompt are too long for {top.model.id}.")

    lines = [Line(name, 1, _expected(top, opening, spec), top.worst(opening))]
    first_hold, notes = top.working_hold(opening), []
    below = list(_generations(team, name, limits))
    if below:
        subagents = [_agent(team, child, limits) for child in team.members if any(child in g for _, g in below)]
        lines.append(_subagent_line(team, limits, below, subagents, top))
        first_hold += max(agent.working_hold(TYPICAL_PROMPT_BYTES) for agent in subagents)
        notes.append(
            f"The agent decides how many subagents to start. The worst case is {caps.max_children} of them, "
            f"{limits.fan_out} at once under a parent, nested {len(below)} deep."
        )
    if below and spec.subagents and spec.subagents.depth > caps.max_depth:
        notes.append(f"Its depth of {spec.subagents.depth} is lowered to the admin's limit of {caps.max_depth}.")
    texts = [value for value in launch.input.values() if isinstance(value, str) and value.strip()]
    return Proposal(
        label=texts[0][:300] if texts else name,
        plan=plan,
        lines=lines,
        first_hold=first_hold,
        children=lines[-1].count if below else 0,
        role=name,
        notes=notes,
        reads=[project] if project else [],
        recipe="" if name == UNSAVED else name,
    )


def _check_input(launch: AgentLaunch, spec: AgentSpec) -> None:
    try:
        to_json(launch.input)
    except TypeError as error:
        raise BadInput(f"The input is not plain JSON: {error}.") from None
    if problems := Schema(spec.input_schema).problems(launch.input):
        raise BadInput(f"The input does not meet the agent's schema: {problems}.")


def _members(name: str, spec: AgentSpec, levels: int, has_project: bool) -> dict[str, Member]:
    """The agent and all that it can reach within so many levels."""
    specs = {name: spec}
    for _ in range(levels):
        wanted = [child for known in specs.values() for child in known.allowed]
        specs |= {child: find_agent(child) for child in dict.fromkeys(wanted) if child not in specs}
    if not has_project and (readers := [reader for reader, known in specs.items() if known.tools]):
        raise BadInput(f"“{readers[0]}” lists tools that read a project, so the launch needs a project.")
    return {
        member: Member(spec=known, model=usable_model(known.model), skills=find_skills(known))
        for member, known in specs.items()
    }


def _agent(team: Team, name: str, limits: Limits) -> Agent:
    tool = Delegation(team, Assignment(agent=name, input={}, limits=limits)).tool
    return team.members[name].agent("" if team.project_id else None, tool)


def _expected(agent: Agent, opening: int, spec: AgentSpec) -> int:
    """A turn to delegate, a few to read or load skills, and one to answer."""
    delegates = any(tool.name == "task" for tool in agent.tools)
    reads = len(agent.tools) > delegates
    turns = 1 + delegates + reads * max(TYPICAL_READING_TURNS, spec.max_turns // 3)
    return agent.expected(opening, turns, TYPICAL_ANSWER_TOKENS)


def _generations(team: Team, name: str, limits: Limits) -> Iterator[tuple[int, set[str]]]:
    """For each level: how many subagents there are if every parent uses its fan-out once, and who they may be."""
    parents, count = {name}, 1
    for _ in range(limits.levels):
        specs = [team.members[parent].spec for parent in parents]
        parents = {child for spec in specs for child in spec.allowed}
        if not parents:
            return
        count *= max(limits.within(spec).fan_out for spec in specs if spec.subagents)
        yield count, parents


def _subagent_line(
    team: Team, limits: Limits, below: list[tuple[int, set[str]]], subagents: list[Agent], top: Agent
) -> Line:
    count = expected = 0
    for wanted, names in below:
        started = min(wanted, team.max_subagents - count)
        each = [_expected(_agent(team, name, limits), TYPICAL_PROMPT_BYTES, team.members[name].spec) for name in names]
        count, expected = count + started, expected + started * sum(each) // len(each)
    longest_prompt = max(agent.prompt.output_bound for agent in [top, *subagents]) * BYTES_PER_TOKEN
    return Line("subagent", count, expected, team.max_subagents * max(a.worst(longest_prompt) for a in subagents))
