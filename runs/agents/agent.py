"""An agent: a model with instructions, tools and limits. `loop.converse` runs one."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from runs.agents.tools import MAX_TURN_BYTES, Tool
from runs.llm.prices import Model
from runs.llm.prompt import Prompt
from runs.llm.schemas import Schema

TYPICAL_TOOL_TURN_BYTES = 6000
TYPICAL_TOOL_CALL_TOKENS = 100


@dataclass(frozen=True)
class Agent:
    model: Model
    system: str
    tools: tuple[Tool, ...] = ()
    schema: dict[str, Any] | None = None  # Without one, the answer is text.
    max_turns: int = 1
    max_tokens: int = 2000
    # Names what is wrong with an answer that meets the schema, or returns "". It must say the same on a replay.
    check: Callable[[Any], Awaitable[str]] | None = None
    output_retries: int = 1
    server_tools: tuple[dict[str, Any], ...] = ()
    allowance: int = 0  # What each call that may use them is held at, on top of its own bounds.
    # False if it reports through its tools: it may then end in silence, and no money is kept for a last answer.
    must_answer: bool = True

    @cached_property
    def prompt(self) -> Prompt:
        tools = (*(tool.definition for tool in self.tools), *self.server_tools)
        return Prompt(
            self.model,
            self.system,
            self.max_tokens,
            self.schema,
            tools,
            think=True,
            cache_history=bool(tools),
            allowance=self.allowance,
        )

    @cached_property
    def answers(self) -> Schema | None:
        return Schema(self.schema) if self.schema else None

    @property
    def turn_bytes(self) -> int:
        """How much one turn's tools may return together. A small context window must still hold several turns."""
        return min(MAX_TURN_BYTES, self.model.context_window // 4) if self.tools else 0

    @property
    def growth(self) -> int:
        """At most how many tokens one turn adds to the next request."""
        return self.prompt.output_bound + self.turn_bytes

    def first_hold(self, opening_bytes: int) -> int:
        return self.prompt.hold(opening_bytes)

    def last_turn_hold(self, input_tokens: int) -> int:
        """What must stay unspent during a turn of this size, so that a last turn can follow it."""
        return self.prompt.most(input_tokens + self.growth, tools_off=True)

    def working_hold(self, opening_bytes: int) -> int:
        """The least money with which the first turn may use its tools."""
        last_turn = self.last_turn_hold(self.prompt.input_bound + opening_bytes) if self.prompt.tools else 0
        return self.first_hold(opening_bytes) + last_turn

    def expected(self, opening_bytes: int, turns: int, answer_tokens: int) -> int:
        """For a quote: a conversation of so many turns, with tool results of a usual size and no cache hits."""
        sizes = [opening_bytes + turn * TYPICAL_TOOL_TURN_BYTES for turn in range(min(turns, self.max_turns))]
        working = sum(self.prompt.expected(size, TYPICAL_TOOL_CALL_TOKENS) for size in sizes[:-1])
        return working + self.prompt.expected(sizes[-1], answer_tokens)

    def worst(self, opening_bytes: int) -> int:
        calls = self.max_turns + self.output_retries
        return sum(
            self.prompt.hold(min(opening_bytes + call * self.growth, self.model.context_window))
            for call in range(calls)
        )
