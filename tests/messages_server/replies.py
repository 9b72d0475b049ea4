"""Turns what a script said into a Messages reply."""

import itertools

import orjson

from tests.messages_server import rules
from tests.messages_server.billing import BYTES_PER_TOKEN, tokens

THOUGHT = "Let me think about this."
THINKING_TOKENS = 150
_ids = itertools.count(1)


def build_reply(body, say, usage, may_think=True):
    text = say.text if isinstance(say.text, str) else orjson.dumps(say.text).decode()
    tools = [] if body.get("tool_choice", {}).get("type") == "none" else say.tools
    content, thinking = [], 0
    if may_think and rules.thinks(body):
        thinking = THINKING_TOKENS
        signature = rules.signature(body, body["messages"], THOUGHT)
        content.append({"type": "thinking", "thinking": THOUGHT, "signature": signature})
    content += say.blocks
    stop_reason = say.stop_reason or ("tool_use" if tools else "end_turn")
    used = thinking + tokens(text) + (tokens(tools) if tools else 0)
    if used > body["max_tokens"]:
        text = text[: max(body["max_tokens"] - thinking, 0) * BYTES_PER_TOKEN // 2]
        tools, stop_reason = [], "max_tokens"
    if text:
        content.append({"type": "text", "text": text})
    content += [
        {"type": "tool_use", "id": f"toolu_{next(_ids)}", "name": name, "input": given} for name, given in tools
    ]
    return {
        "id": f"msg_{next(_ids)}",
        "type": "message",
        "role": "assistant",
        "model": body["model"],
        "content": content,
        "stop_reason": stop_reason,
        "stop_sequence": None,
        "usage": usage | {"output_tokens": min(say.output_tokens or used, body["max_tokens"])} | say.usage,
    }
