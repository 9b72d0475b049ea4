"""The server's own count of tokens and money. It shares no code or price with the product."""

import hashlib
from fractions import Fraction

import orjson

BYTES_PER_TOKEN = 4
MIN_CACHED_TOKENS = 1024
LONG_PROMPT = 100_000
SEARCH_PRICE = 10**7


def rates(*dollars_per_million):
    """Input, output, cache read and cache write, as nano-dollars a token."""
    return tuple(Fraction(str(rate)) * 1000 for rate in dollars_per_million)


PRICES = {
    "claude-haiku-5-5": rates(0.10, 0.50, 0.01, 0.125),
    "claude-sonnet-5-6": rates(2, 10, 0.10, 2.50),
    "claude-opus-5-6": rates(4, 20, 0.20, 5),
}
LONG_PRICES = {"claude-haiku-5-5": rates(0.50, 2.50, 0.05, 0.625)}
CLASSES = ("input_tokens", "output_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")


def tokens(value):
    return -(-len(orjson.dumps(value)) // BYTES_PER_TOKEN)


def cost(prices, model, usage):
    is_long = sum(usage[name] for name in CLASSES) - usage["output_tokens"] > LONG_PROMPT
    table = LONG_PRICES[model] if is_long and model in LONG_PRICES else prices[model]
    searches = usage.get("server_tool_use", {}).get("web_search_requests", 0) * SEARCH_PRICE
    region = Fraction(11, 10) if usage.get("inference_geo") == "us" else 1
    return searches + region * sum(usage[name] * rate for name, rate in zip(CLASSES, table, strict=True) if usage[name])


class PromptCache:
    def __init__(self):
        self._stored = set()

    def count(self, body):
        """The input side of `usage`, and the prefixes to `store` once the reply has begun."""
        system = body.get("system")
        parts = [[body["model"], body.get("tools"), system, body.get("output_config")], *body["messages"]]
        marks = {0} if isinstance(system, list) and any("cache_control" in block for block in system) else set()
        if "cache_control" in body:
            marks.add(len(parts) - 1)
        digest, total, read, marked, prefixes = hashlib.sha1(), 0, 0, 0, []
        for index, part in enumerate(parts):
            total += tokens(part)
            if marks and index <= max(marks):
                digest.update(orjson.dumps(part))
                read = total if digest.digest() in self._stored else read
                if index in marks and total >= MIN_CACHED_TOKENS:
                    marked = total
                    prefixes.append(digest.digest())
        written = max(marked - read, 0)
        usage = {
            "input_tokens": total - read - written,
            "cache_read_input_tokens": read,
            "cache_creation_input_tokens": written,
            "cache_creation": {"ephemeral_5m_input_tokens": written, "ephemeral_1h_input_tokens": 0},
        }
        return usage, prefixes

    def store(self, prefixes):
        self._stored.update(prefixes)
