"""The part of a request that many calls share, and the bounds on what a call can cost."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import orjson

from runs.llm.prices import Model, Usage

Message = dict[str, Any]

THINKING_ALLOWANCE = 2048
EXPECTED_THINKING = 300
BYTES_PER_TOKEN = 3
# The provider wraps a request in tokens of its own, and adds instructions for tools and for a schema.
FRAMING_TOKENS = 64
FEATURE_TOKENS = 600


def user(content: str | list[dict[str, Any]]) -> Message:
    return {"role": "user", "content": content}


@dataclass(frozen=True)
class Prompt:
    """Everything but the messages. Build one and reuse it: it is encoded, hashed and stored once."""

    model: Model
    system: str
    max_tokens: int
    schema: dict[str, Any] | None = None
    tools: tuple[dict[str, Any], ...] = ()
    think: bool = False
    cache_history: bool = False
    # Money held on top of a call's bounds, for the provider's own tools, whose tokens have no bound.
    allowance: int = 0

    @property
    def thinks(self) -> bool:
        return self.model.thinking == "always" or (self.think and self.model.thinking == "optional")

    @property
    def output_bound(self) -> int:
        return self.max_tokens + (THINKING_ALLOWANCE if self.thinks else 0)

    @cached_property
    def size(self) -> int:
        return len(orjson.dumps([self.system, self.tools, self.schema]))

    @cached_property
    def input_bound(self) -> int:
        """No token is shorter than a byte. The schema counts twice, since it grows when made fit to send."""
        schema = len(orjson.dumps(self.schema)) + FEATURE_TOKENS if self.schema else 0
        return self.size + FRAMING_TOKENS + schema + (FEATURE_TOKENS if self.tools else 0)

    def hold(self, message_tokens: int) -> int:
        """The most that one call can cost, given a bound on its messages such as their bytes."""
        return self.most(self.input_bound + message_tokens)

    def most(self, input_tokens: int, tools_off: bool = False) -> int:
        return self.model.most(input_tokens, self.output_bound) + (0 if tools_off else self.allowance)

    def expected(self, message_bytes: int, answer_tokens: int) -> int:
        return self.model.cost(self.expected_usage(message_bytes, answer_tokens))

    def expected_usage(self, message_bytes: int, answer_tokens: int) -> Usage:
        framing = FRAMING_TOKENS * (2 if self.schema or self.tools else 1)
        output = min(answer_tokens, self.max_tokens) + (EXPECTED_THINKING if self.thinks else 0)
        return Usage(input=(self.size + message_bytes) // BYTES_PER_TOKEN + framing, output=output)

    @cached_property
    def body(self) -> dict[str, Any]:
        from anthropic import transform_schema  # The SDK takes seconds to import, and only workers send.

        body: dict[str, Any] = {"model": self.model.id, "max_tokens": self.output_bound}
        if self.system:
            body["system"] = [{"type": "text", "text": self.system, "cache_control": {"type": "ephemeral"}}]
        if self.cache_history:
            body["cache_control"] = {"type": "ephemeral"}
        if self.tools:
            body["tools"] = self.tools
        if self.schema:
            body["output_config"] = {"format": {"type": "json_schema", "schema": transform_schema(self.schema)}}
        if self.model.thinking == "optional" and not self.think:
            body["thinking"] = {"type": "disabled"}
        return body

    @cached_property
    def digest(self) -> str:
        return fingerprint(orjson.dumps([self.body, self.model.model_dump()]))

    def encode(self, messages: list[Message], tools_off: bool = False) -> bytes:
        choice = {"tool_choice": {"type": "none"}} if tools_off and self.tools else {}
        return orjson.dumps({**self.body, **choice, "messages": messages})


class WarmUp(Prompt):
    """The same prefix and schema, with room for one token of reply."""

    @property
    def output_bound(self) -> int:
        return 1


def fingerprint(data: bytes) -> str:
    return hashlib.blake2b(data, digest_size=12).hexdigest()


def prompt_text(beside: str, name: str) -> str:
    """A prompt from the `prompts` folder beside a module: `prompt_text(__file__, "repair")`."""
    return (Path(beside).parent / "prompts" / f"{name}.txt").read_text("utf-8").strip()
