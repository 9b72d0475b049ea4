"""The tokens that one item should take: an estimate from its size, corrected by past runs of the recipe."""

from dataclasses import dataclass, replace
from typing import Any

from runs.llm.prices import Usage
from runs.llm.prompt import BYTES_PER_TOKEN, Prompt
from runs.models import RecipeUse
from runs.models.fields import to_json

MESSAGE_BYTES = 40
TOKENS_PER_CHOICE = 10
TOKENS_PER_TEXT = 60
# English prose, which packs the most into a token. What is long by this count is long by any.
MOST_BYTES_PER_TOKEN = 4
MIN_CACHED_TOKENS = 1024
KEPT_LOCAL_UNTIL_MEASURED = 0.5
RUNS_REMEMBERED = 20


def message_bytes(text: str) -> int:
    return MESSAGE_BYTES + len(to_json(text).encode())


def longest_message(prompt: Prompt) -> int:
    """In bytes. Anything longer cannot fit the model's context window."""
    return (prompt.model.context_window - prompt.output_bound) * MOST_BYTES_PER_TOKEN - prompt.size


@dataclass(frozen=True)
class Forecast:
    prompt: Prompt
    answer_tokens: int
    prefix_tokens: int  # What the provider should cache.
    input_scale: float = 1
    output_tokens: int | None = None
    kept_share: float | None = None
    runs: int = 0
    measured_items: int = 0

    def usage(self, size: int) -> Usage:
        """For a message of `size` bytes, with nothing cached."""
        guess = self.prompt.expected_usage(size, self.answer_tokens)
        return Usage(input=round(guess.input * self.input_scale), output=self.output_tokens or guess.output)

    def cached_usage(self, size: int) -> Usage:
        usage = self.usage(size)
        read = min(self.prefix_tokens, usage.input)
        return replace(usage, input=usage.input - read, cache_read=read)


def forecast(prompt: Prompt, digest: str) -> Forecast:
    is_cached = prompt.size // MOST_BYTES_PER_TOKEN >= MIN_CACHED_TOKENS
    first = Forecast(prompt, _answer_tokens(prompt.schema or {}), is_cached * prompt.size // BYTES_PER_TOKEN)
    past = list(RecipeUse.objects.filter(digest=digest, asked__gt=0).order_by("-created_at")[:RUNS_REMEMBERED])
    if not past:
        return first
    asked, routed = sum(use.asked for use in past), sum(use.routed for use in past)
    guessed = asked * first.usage(sum(use.text_bytes for use in past) // asked).input
    return replace(
        first,
        prefix_tokens=next((use.prefix_tokens for use in past if use.prefix_tokens is not None), first.prefix_tokens),
        input_scale=sum(use.prompt_tokens for use in past) / guessed,
        output_tokens=round(sum(use.output_tokens for use in past) / asked),
        kept_share=sum(use.kept for use in past) / routed if routed else None,
        runs=len(past),
        measured_items=asked,
    )


def _answer_tokens(schema: dict[str, Any]) -> int:
    def is_short(field: Any) -> bool:
        return "enum" in field or field.get("type") in ("integer", "number", "boolean")

    return sum(TOKENS_PER_CHOICE if is_short(field) else TOKENS_PER_TEXT for field in schema["properties"].values())
