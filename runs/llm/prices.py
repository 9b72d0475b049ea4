"""What a model costs. Rates are nano-dollars per million tokens."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from decimal import Decimal
from typing import Any, Literal

from pydantic import BaseModel

from runs.money import nanos

MILLION = 10**6
TOKEN_CLASSES = ("input", "output", "cache_read", "cache_write", "cache_write_1h")
ALWAYS_THINKING = ("claude-sonnet-5", "claude-opus-5", "claude-fable", "claude-mythos")

Thinking = Literal["optional", "always", "never"]


@dataclass(frozen=True, slots=True)
class Usage:
    """Tokens by price class. `input` excludes what was read from or written to the cache."""

    input: int = 0
    output: int = 0
    cache_read: int = 0
    cache_write: int = 0
    cache_write_1h: int = 0
    web_searches: int = 0
    us_only: bool = False  # A workspace may keep its inference in the US, and then its tokens cost a tenth more.

    @property
    def prompt(self) -> int:
        return self.input + self.cache_read + self.cache_write + self.cache_write_1h


class Rates(BaseModel, frozen=True):
    """The rates for a request whose prompt is longer than `above` tokens."""

    above: int = 0
    input: int
    output: int
    cache_read: int
    cache_write: int
    cache_write_1h: int

    def scaled(self, scale: Callable[[int], int]) -> "Rates":
        return Rates(above=self.above, **{name: scale(getattr(self, name)) for name in TOKEN_CLASSES})


class Model(BaseModel, frozen=True):
    """A model with its prices, as a launch freezes it."""

    id: str
    tiers: tuple[Rates, ...]
    web_search: int = 0
    thinking: Thinking = "optional"
    context_window: int = 200_000
    batched: bool = False

    def in_batches(self) -> "Model":
        """The same model at half price. The engine sends its calls through the provider's batches."""
        halved = tuple(tier.scaled(lambda rate: -(-rate // 2)) for tier in self.tiers)
        return self.model_copy(update={"tiers": halved, "batched": True})

    def rates(self, prompt_tokens: int) -> Rates:
        return next((tier for tier in reversed(self.tiers) if prompt_tokens > tier.above), self.tiers[0])

    def charged(self, usage: Usage) -> Rates:
        rates = self.rates(usage.prompt)
        return rates.scaled(_in_the_us) if usage.us_only else rates

    def cost(self, usage: Usage) -> int:
        rates = self.charged(usage)
        tokens = sum(getattr(usage, name) * getattr(rates, name) for name in TOKEN_CLASSES)
        return _per_million(tokens) + usage.web_searches * self.web_search

    def most(self, input_tokens: int, output_tokens: int) -> int:
        """The dearest that a call within these bounds can be. No request asks for the one-hour cache."""
        return max(
            _per_million(
                input_tokens * _in_the_us(max(tier.input, tier.cache_write, tier.cache_read))
                + output_tokens * _in_the_us(tier.output)
            )
            for tier in self.tiers
            if tier.above <= input_tokens
        )


def _in_the_us(rate: int) -> int:
    """Only the reply tells where it was made, so every hold allows for this."""
    return -(-rate * 11 // 10)


def _per_million(amount: int) -> int:
    return -(-amount // MILLION)


def published(model_id: str) -> Model | None:
    """Anthropic's list price today, from the offline table of genai-prices."""
    from genai_prices import data_snapshot  # Slow to import, and the free workers never need it.

    try:
        _, info = data_snapshot.get_snapshot().find_provider_model(model_id, None, "anthropic", None)
    except LookupError:
        return None
    prices = info.get_prices(datetime.now(UTC))
    listed = {name: getattr(prices, f"{name}_mtok") or prices.input_mtok for name in TOKEN_CLASSES}
    starts = sorted({0, *(tier.start for price in listed.values() for tier in getattr(price, "tiers", ()))})
    return Model(
        id=model_id,
        tiers=tuple(
            Rates(above=start, **{name: nanos(_price_at(price, start)) for name, price in listed.items()})
            for start in starts
        ),
        web_search=nanos(_price_at(prices.web_searches_kcount or Decimal(0), 0)) // 1000,
        thinking="always" if info.id.startswith(ALWAYS_THINKING) else "optional",
        context_window=info.context_window or 200_000,
    )


def _price_at(price: Any, start: int) -> Decimal:
    if isinstance(price, Decimal):
        return price
    return next((tier.price for tier in reversed(price.tiers) if tier.start <= start), price.base)
