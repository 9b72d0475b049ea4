"""The task tool: each call is a child run, and a breach of a limit is an error that the model can adapt to."""

from dataclasses import dataclass, field

from pydantic import BaseModel, Field

from runs.agents.spawning import count_spawn
from runs.agents.tools import Tool, ToolCall, ToolResult, record_result
from runs.engine.children import Child, ChildRun
from runs.engine.context import Context
from runs.llm.prompt import fingerprint, prompt_text
from runs.llm.schemas import Schema
from runs.models import Status
from runs.models.fields import to_json
from runs.strategies.planner.plan import Assignment, Team

DESCRIPTION = prompt_text(__file__, "task_tool")


class Task(BaseModel):
    agent: str
    prompt: str = Field(min_length=1)


@dataclass
class Delegation:
    """One run's use of the task tool."""

    team: Team
    assignment: Assignment
    called: list[ChildRun] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.spec = self.team.members[self.assignment.agent].spec
        self.limits = self.assignment.limits.within(self.spec)

    @property
    def tool(self) -> Tool | None:
        if self.team.single_agent or not self.spec.subagents:
            return None
        listing = (f"- {name}: {self._description(name)}".rstrip(": ") for name in self.spec.allowed)
        return Tool("task", "\n".join([DESCRIPTION, *listing]), Task, self._run)

    async def _run(self, ctx: Context, call: ToolCall, task: Task) -> ToolResult:
        most = self.team.max_subagents
        if breach := self._breach(task):
            return record_result(ctx, call, ToolResult(breach, is_error=True))
        if await count_spawn(ctx, call, self.assignment.top_run_id) > most:
            breach = f"This job may have {most} subagents in all, and has had them. Do the rest yourself."
            return record_result(ctx, call, ToolResult(breach, is_error=True))

        wanted = self._child(ctx, call, task)
        [child] = await ctx.wait(await ctx.spawn([wanted], self.limits.fan_out, call.keep_back))
        self.called.append(child)
        if child.status == Status.DONE:
            result = ToolResult(to_json(child.output))
        else:
            result = ToolResult(f"The subagent ended {child.status}. {child.reason}", is_error=True)
        # A resume may run the child again, and its new answer must then replace the recorded one.
        return record_result(ctx, call, result, child_run_id=child.id, resumes=child.resumes)

    def _breach(self, task: Task) -> str:
        if task.agent not in self.spec.allowed:
            return f"“{task.agent[:80]}” is not allowed. You may call: {', '.join(self.spec.allowed)}."
        if self.limits.levels < 1:
            return "The depth limit is reached: you may start no subagent. Do this work yourself."
        problems = Schema(self.team.members[task.agent].spec.input_schema).problems({"prompt": task.prompt})
        return problems and f"“{task.agent}” cannot take this prompt: {problems}."

    def _child(self, ctx: Context, call: ToolCall, task: Task) -> Child:
        position = f"{self.assignment.position}:{len(ctx.children) + 1}".lstrip(":")
        assignment = Assignment(
            agent=task.agent,
            input={"prompt": task.prompt},
            limits=self.limits.below(),
            top_run_id=self.assignment.top_run_id,
            snapshot_id=self.assignment.snapshot_id,
            position=position,
        )
        # After a resume the same call may ask for something else, which is then another child.
        key = f"{call.key} {fingerprint(task.model_dump_json().encode())}"
        return Child(key, "agent", position, assignment.model_dump(), role=task.agent)

    def _description(self, name: str) -> str:
        member = self.team.members.get(name)
        return member.spec.description if member else ""
