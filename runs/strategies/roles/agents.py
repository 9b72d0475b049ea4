"""The agents behind a role. The quote prices the same ones that the run uses."""

from dataclasses import replace

from runs.agents import web
from runs.agents.agent import Agent
from runs.agents.project_tools import project_tools
from runs.llm.prompt import prompt_text
from runs.models.role import Stage
from runs.strategies.roles.answers import Briefing, Synthesis, findings_schema
from runs.strategies.roles.plan import Role

ROLE = prompt_text(__file__, "role")
SYNTHESIS = prompt_text(__file__, "synthesis")
TAILOR = prompt_text(__file__, "tailor")
SOURCES = {source: prompt_text(__file__, f"source_{source}") for source in ("project", "web", "memory")}
FINDINGS_TOKENS = 3000
REPORT_TOKENS = 4000
BRIEFING_TOKENS = 500


def reporter(role: Role, snapshot_id: str) -> Agent:
    """Gives the role's answer. With a project, it also does the reading."""
    if role.stage == Stage.SYNTHESIS:
        system = SYNTHESIS.format(title=role.title.lower(), brief=role.brief)
        return Agent(role.model, system, schema=Synthesis.model_json_schema(), max_tokens=REPORT_TOKENS)
    tools = project_tools(snapshot_id) if role.source == "project" else ()
    schema = findings_schema(role.source, role.stage == Stage.REVIEW)
    return Agent(role.model, _system(role), tools, schema, role.max_turns if tools else 1, FINDINGS_TOKENS)


def browser(role: Role, opening_bytes: int) -> Agent:
    """Takes notes as plain text: web results come with the provider's citations, which rule out a schema."""
    agent = Agent(role.model, _system(role), max_turns=web.TURNS, max_tokens=FINDINGS_TOKENS, server_tools=web.TOOLS)
    return replace(agent, allowance=web.allowance(agent.prompt, opening_bytes))


def tailor(role: Role) -> Agent:
    return Agent(role.model, TAILOR, schema=Briefing.model_json_schema(), max_tokens=BRIEFING_TOKENS, output_retries=0)


def conversations(role: Role, opening_bytes: int) -> list[Agent]:
    """Every agent that the role's run talks to, in order."""
    before = [tailor(role)] if role.tailored and role.stage != Stage.SYNTHESIS else []
    return [*before, *([browser(role, opening_bytes)] if role.source == "web" else []), reporter(role, "")]


def least_money(role: Role, opening_bytes: int) -> int:
    """With this much, each of them can make its first call with its tools."""
    return sum(agent.working_hold(opening_bytes) for agent in conversations(role, opening_bytes))


def _system(role: Role) -> str:
    return ROLE.format(title=role.title.lower(), brief=role.brief, source=SOURCES[role.source])
