"""What a tool is, and how one turn's calls to tools are answered."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

from pydantic import BaseModel

from runs.engine.context import Context
from runs.refusal import Refusal, parse

MAX_RESULT_BYTES = 16_000
MAX_TURN_BYTES = 48_000
MAX_CALLS = 24
CUT_SHORT = "\n[Cut short. Ask for less at a time to see the rest.]"


@dataclass(frozen=True)
class ToolCall:
    key: str  # The same on every replay: use it for the call's step or child.
    name: str
    input: Any
    keep_back: int = 0  # What the agent needs for a last turn. A tool that spends money must leave it.

    @property
    def request(self) -> dict[str, Any]:
        return {"name": self.name, "input": self.input}


@dataclass(frozen=True)
class ToolResult:
    content: str
    is_error: bool = False
    ends_conversation: bool = False


@dataclass(frozen=True)
class Tool:
    """`run` gets the call and its parsed arguments, and records what it does through the context."""

    name: str
    description: str
    arguments: type[BaseModel]
    run: Callable[[Context, ToolCall, Any], Awaitable[ToolResult]]

    @cached_property
    def definition(self) -> dict[str, Any]:
        schema = self.arguments.model_json_schema()
        for part in (schema, *schema["properties"].values()):
            part.pop("title", None)
        return {"name": self.name, "description": self.description, "input_schema": schema}


def reading_tool(name: str, description: str, arguments: type[BaseModel], read: Callable[[Any], str]) -> Tool:
    """A tool that only reads. `read` runs on a thread; a Refusal from it goes back to the model as an error."""

    def answer(parsed: Any) -> dict[str, Any]:
        try:
            return asdict(ToolResult(_bounded(read(parsed), MAX_RESULT_BYTES)))
        except Refusal as refusal:
            return asdict(ToolResult(refusal.detail, is_error=True))

    async def run(ctx: Context, call: ToolCall, parsed: Any) -> ToolResult:
        return ToolResult(**await ctx.step(call.key, lambda: answer(parsed), "tool", call.request))

    return Tool(name, description, arguments, run)


def record_result(ctx: Context, call: ToolCall, result: ToolResult, **depends_on: Any) -> ToolResult:
    """After a resume, a result is recorded anew if anything that it `depends_on` has changed."""
    return ToolResult(**ctx.note(call.key, asdict(result), "tool", call.request | depends_on))


async def answer_calls(
    ctx: Context, tools: Sequence[Tool], turn_key: str, uses: list[dict[str, Any]], most_bytes: int, keep_back: int
) -> tuple[list[dict[str, Any]], bool]:
    """Runs a turn's calls side by side. Returns their result blocks, and whether one ended the conversation."""
    by_name = {tool.name: tool for tool in tools}

    async def answer(number: int, use: dict[str, Any]) -> ToolResult:
        name = str(use.get("name"))
        key = f"{turn_key}.{number} {name if name in by_name else 'unknown tool'}"
        call = ToolCall(key, name, use.get("input"), keep_back)
        if number > MAX_CALLS:
            problem = f"A turn may make {MAX_CALLS} tool calls at most."
        elif name not in by_name:
            problem = f"There is no such tool. Yours are: {', '.join(by_name)}."
        else:
            try:
                arguments = parse(by_name[name].arguments, call.input)
            except Refusal as refusal:
                problem = refusal.detail
            else:
                return await by_name[name].run(ctx, call, arguments)
        return record_result(ctx, call, ToolResult(problem, is_error=True))

    results = await ctx.gather(*(answer(number, use) for number, use in enumerate(uses, 1)))
    crowded = sum(len(result.content.encode()) for result in results) > most_bytes
    room = most_bytes // len(uses) if crowded else most_bytes
    blocks = [
        {"type": "tool_result", "tool_use_id": use.get("id"), "content": _bounded(result.content, room) or "(nothing)"}
        | ({"is_error": True} if result.is_error else {})
        for use, result in zip(uses, results, strict=True)
    ]
    return blocks, any(result.ends_conversation for result in results)


def _bounded(text: str, most_bytes: int) -> str:
    data = text.encode()
    if len(data) <= most_bytes:
        return text
    return data[: max(most_bytes - len(CUT_SHORT), 0)].decode(errors="ignore") + CUT_SHORT
