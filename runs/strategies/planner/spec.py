"""An agent as people write it, and a launch of one."""

from typing import Annotated, Any, Literal

from pydantic import Field, field_validator

from runs.agents.project_tools import TOOL_NAMES
from runs.agents.skills import Skill
from runs.llm.schemas import Schema
from runs.models.fields import to_json
from runs.refusal import Refusal
from runs.strategies.swarm import LaunchSpec, Strict

MAX_SCHEMA_BYTES = 50_000
Name = Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]{1,64}$")]


class Subagents(Strict):
    allowed: list[Name] = Field(min_length=1, max_length=50)
    depth: int = Field(1, ge=1, le=8, description="1 permits children, 2 grandchildren.")
    fan_out: int = Field(2, ge=1, le=1000, description="Children at once. Further calls wait their turn.")


class AgentSpec(Strict):
    description: str = Field("", max_length=1000, description="Shown on the launch form, and to agents that call it.")
    system_prompt: str = Field(min_length=1, max_length=100_000)
    input_schema: dict[str, Any] = {}
    output_schema: dict[str, Any] = {}
    model: str = Field("cheap", pattern=r"^[^\x00]{1,200}$")
    tools: list[str] = Field([], max_length=50, description="Project tools. If empty, all of them.")
    skills: list[Name | Skill] = Field([], max_length=50)
    max_turns: int = Field(6, ge=1, le=200)
    max_tokens: int = Field(2000, ge=1, le=16_000)
    subagents: Subagents | None = None

    @field_validator("input_schema", "output_schema")
    @classmethod
    def _is_an_object_schema(cls, schema: dict[str, Any]) -> dict[str, Any]:
        try:
            size = len(to_json(schema))
        except TypeError as error:
            raise ValueError(f"not plain JSON: {error}") from None
        if size > MAX_SCHEMA_BYTES:
            raise ValueError(f"larger than {MAX_SCHEMA_BYTES:,} bytes")
        Schema(schema)
        if schema.get("type", "object") != "object":
            raise ValueError('must describe an object, with "type": "object"')
        return schema

    @field_validator("output_schema")
    @classmethod
    def _is_sendable(cls, schema: dict[str, Any]) -> dict[str, Any]:
        if schema:
            Schema(schema).check_sendable()
        return schema

    @property
    def allowed(self) -> list[str]:
        return self.subagents.allowed if self.subagents else []

    @property
    def takes_a_prompt(self) -> bool:
        """Whether `{prompt}` can be its input. Limits on the prompt's text are checked at each call."""
        schema = self.input_schema
        if "prompt" not in schema.get("properties", {}):
            return not Schema(schema).problems({"prompt": "text"})
        prompt = schema["properties"]["prompt"]
        is_text = not isinstance(prompt, dict) or "string" in prompt.get("type", "string")
        return is_text and set(schema.get("required", ())) <= {"prompt"}

    def require_read_only(self) -> None:
        if unknown := [name for name in self.tools if name not in TOOL_NAMES]:
            raise Refusal(
                "write_tools",
                f"There is no tool “{unknown[0]}”. Agents only read, with: {', '.join(TOOL_NAMES)}. "
                "The task tool comes with “subagents”.",
            )


class AgentLaunch(LaunchSpec):
    kind: Literal["agent"] = "agent"
    agent: Name | AgentSpec
    input: dict[str, Any] = {}
    project: str | None = None
    model: str | None = Field(None, pattern=r"^[^\x00]{1,200}$", description="In place of the top agent's own.")
    single_agent: bool = Field(False, description="Runs it without its subagents.")
