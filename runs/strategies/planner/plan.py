"""What a launch freezes: every agent that it can reach, and what each run is asked to do."""

from typing import Any

from pydantic import BaseModel

from runs.agents.agent import Agent
from runs.agents.project_tools import project_tools
from runs.agents.skills import Skill, skill_tool
from runs.agents.tools import Tool
from runs.llm.prices import Model
from runs.llm.prompt import prompt_text
from runs.models.fields import to_json
from runs.strategies.planner.spec import AgentSpec

OUTPUT_RETRIES = 2
ALONE = prompt_text(__file__, "alone")


class Limits(BaseModel):
    levels: int  # How many generations may still come below this run.
    fan_out: int

    def within(self, spec: AgentSpec) -> "Limits":
        """An agent's own limits can only tighten those that it inherits."""
        own = spec.subagents
        return Limits(levels=min(self.levels, own.depth), fan_out=min(self.fan_out, own.fan_out)) if own else self

    def below(self) -> "Limits":
        return Limits(levels=self.levels - 1, fan_out=self.fan_out)


class Member(BaseModel):
    spec: AgentSpec
    model: Model
    skills: list[Skill]

    def agent(self, snapshot_id: str | None, task_tool: Tool | None) -> Agent:
        spec = self.spec
        offered = () if snapshot_id is None else project_tools(snapshot_id)
        tools = [tool for tool in offered if not spec.tools or tool.name in spec.tools]
        tools += [skill_tool(self.skills)] if self.skills else []
        tools += [task_tool] if task_tool else []
        system = f"{spec.system_prompt}\n\n{ALONE}" if spec.subagents and not task_tool else spec.system_prompt
        return Agent(
            self.model,
            system,
            tuple(tools),
            spec.output_schema or None,
            spec.max_turns,
            spec.max_tokens,
            output_retries=OUTPUT_RETRIES,
        )


class Team(BaseModel):
    members: dict[str, Member]
    project_id: str | None
    max_subagents: int
    single_agent: bool


class Assignment(BaseModel):
    """The spec of a run. The top agent's holds the team, and a subagent's says where to find it."""

    agent: str
    input: dict[str, Any]
    limits: Limits
    team: Team | None = None
    top_run_id: str = ""
    snapshot_id: str | None = None
    position: str = ""

    @property
    def opening(self) -> str:
        """A lone text goes as it is, since JSON would escape its quotes and line ends."""
        match list(self.input.items()):
            case [("prompt" | "question", str(text))] if text.strip():
                return text
        return to_json(self.input)
