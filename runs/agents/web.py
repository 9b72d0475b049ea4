"""The provider's search and fetch tools, and which URLs they really returned."""

import re
from collections.abc import Collection, Iterator
from typing import Any

from runs.llm.prompt import Message, Prompt

SEARCHES = 3
FETCHES = 2
TURNS = 3
# A fetch is cut at about this length. A search's results are not, and are taken to be no longer.
TOKENS_PER_USE = 10_000
TYPICAL_TOKENS_PER_USE = 5000
TOOLS = (
    {"type": "web_search_20260318", "name": "web_search", "max_uses": SEARCHES, "allowed_callers": ["direct"]},
    {
        "type": "web_fetch_20260318",
        "name": "web_fetch",
        "max_uses": FETCHES,
        "max_content_tokens": TOKENS_PER_USE,
        "allowed_callers": ["direct"],
    },
)
_URL = r"""(?:\b(?:https?|ftp)://|(?<=\]\()//)(?:[^\s<>"`()\[\]]|\([^\s()]*\))+(?<![.,;:!?'*_])"""
LINK = re.compile(rf"\[(?P<label>[^\[\]\n]*)\]\((?P<target>{_URL})\)|(?P<bare>{_URL})", re.IGNORECASE)
CODE = re.compile(r"(^```[^`]*^```|`[^`\n]+`)", re.MULTILINE)


def allowance(prompt: Prompt, opening_bytes: int) -> int:
    """Each use is another inner call. This holds for every one reading every result and writing a whole reply."""
    uses = SEARCHES + FETCHES
    read = prompt.input_bound + opening_bytes + uses * TOKENS_PER_USE
    return prompt.model.most((uses + 1) * read, uses * prompt.output_bound) + SEARCHES * prompt.model.web_search


def typical_cost(prompt: Prompt) -> int:
    results_read = TYPICAL_TOKENS_PER_USE * sum(range(SEARCHES + 1))
    return prompt.model.most(results_read, 0) + SEARCHES * prompt.model.web_search


def returned_urls(messages: list[Message]) -> list[str]:
    blocks = (block for message in messages if isinstance(message["content"], list) for block in message["content"])
    return list(dict.fromkeys(url for block in blocks for url in _urls(block) if re.match(r"https?://\S+$", url)))


def _urls(block: dict[str, Any]) -> Iterator[str]:
    match block:
        case {"type": "web_search_tool_result", "content": list(results)}:
            yield from (str(result.get("url")) for result in results if isinstance(result, dict))
        case {"type": "web_fetch_tool_result", "content": {"type": "web_fetch_result", "url": str(url)}}:
            yield url


def keep_links(text: str, known: Collection[str], keep_code: bool) -> str:
    """Takes out every link that no tool returned. Where the web is no source, a URL in code is no citation."""

    def kept(link: re.Match[str]) -> str:
        if (link["target"] or link["bare"]) in known:
            return link[0]
        return f"{LINK.sub(kept, link['label'] or '')} (unchecked link removed)".lstrip()

    parts = CODE.split(text) if keep_code else [text]
    return "".join(part if index % 2 else LINK.sub(kept, part) for index, part in enumerate(parts))
