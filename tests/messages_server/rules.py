"""What the real API rejects with a 400."""

import hashlib

import orjson

from tests.messages_server.script import blocks_of

FIELDS = {"model", "max_tokens", "messages", "system", "tools", "tool_choice", "thinking", "output_config"}
FIELDS |= {"cache_control", "metadata", "stop_sequences", "stream", "service_tier"}
UNSUPPORTED = {"oneOf", "not", "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"}
UNSUPPORTED |= {"minLength", "maxLength", "maxItems"}
ALWAYS_THINKS = ("claude-sonnet-5", "claude-opus-5")
MAX_CACHE_MARKS = 4


class Rejected(Exception):
    pass


def require(condition, message):
    if not condition:
        raise Rejected(message)


def thinks(body):
    return body["model"].startswith("claude-") and body.get("thinking", {}).get("type") != "disabled"


def signature(body, messages, thinking):
    """A thinking block is bound to the system prompt, the tools and every message before it."""
    bound = _without_cache_marks([body.get("system"), body.get("tools"), messages, thinking])
    return hashlib.sha256(orjson.dumps(bound, option=orjson.OPT_SORT_KEYS)).hexdigest()


def check(body, raw):
    require(body.keys() <= FIELDS, f"Extra inputs are not permitted: {sorted(body.keys() - FIELDS)}")
    require(isinstance(body.get("max_tokens"), int) and body["max_tokens"] >= 0, "max_tokens: required")
    require(raw.count(b'"cache_control":') <= MAX_CACHE_MARKS, "Too many cache_control blocks")
    names = [tool["name"] for tool in body.get("tools", [])]
    require(len(names) == len(set(names)), "Tool names must be unique")
    require("tool_choice" not in body or names, "tool_choice needs tools")
    if body["model"].startswith(ALWAYS_THINKS):
        require(body.get("thinking", {}).get("type") not in ("disabled", "enabled"), "thinking: not supported")
        require(body.get("tool_choice", {}).get("type") not in ("any", "tool"), "tool_choice: cannot be forced")
    if schema := body.get("output_config", {}).get("format", {}).get("schema"):
        _check_schema(schema, schema, ())
    _check_messages(body)


def _check_messages(body):
    messages = body.get("messages")
    require(messages and messages[0]["role"] == "user", "messages: the first must be the user's")
    paused = any(block["type"] == "server_tool_use" for block in blocks_of(messages[-1]))
    require(messages[-1]["role"] == "user" or paused, "Prefill is not supported")
    unanswered = []
    for index, message in enumerate(messages):
        blocks = blocks_of(message)
        require(blocks, f"messages.{index}: content must not be empty")
        answers = [block.get("tool_use_id") for block in blocks if block["type"] == "tool_result"]
        require(sorted(answers) == sorted(unanswered), f"messages.{index}: each tool_use needs one tool_result")
        require(all(b["type"] == "tool_result" for b in blocks[: len(answers)]), "tool_result blocks must come first")
        unanswered = [block["id"] for block in blocks if block["type"] == "tool_use"]
        require(not unanswered or not thinks(body) or blocks[0]["type"] == "thinking", "A thinking block was dropped")
        require(blocks[-1]["type"] != "thinking", f"messages.{index}: the final block cannot be thinking")
        interrupted = index and message["role"] == "user" and blocks_of(messages[index - 1])[-1]["type"]
        require(interrupted != "server_tool_use", f"messages.{index - 1}: a server_tool_use has no result")
        for block in blocks:
            require(block["type"] != "text" or block["text"].strip(), f"messages.{index}: text must not be blank")
    # The last signature covers every message before it, earlier thinking included.
    for index in reversed(range(len(messages))):
        if thought := next((b for b in blocks_of(messages[index]) if b["type"] == "thinking"), None):
            expected = signature(body, messages[:index], thought["thinking"])
            require(thought.get("signature") == expected, f"messages.{index}: invalid signature in thinking block")
            break


def _check_schema(node, root, references):
    if reference := node.get("$ref"):
        require(reference not in references, "Recursive schemas are not supported")
        return _check_schema(root["$defs"][reference.rpartition("/")[2]], root, (*references, reference))
    require(not node.keys() & UNSUPPORTED, f"Unsupported schema keywords: {sorted(node.keys() & UNSUPPORTED)}")
    require(node.get("minItems", 0) <= 1, "minItems above 1 is not supported")
    require(
        node.get("type") != "object" or node.get("additionalProperties") is False, "additionalProperties must be false"
    )
    parts = [*node.get("properties", {}).values(), *node.get("anyOf", []), *node.get("allOf", [])]
    for part in parts + ([node["items"]] if "items" in node else []):
        _check_schema(part, root, references)
    return None


def _without_cache_marks(value):
    if isinstance(value, list):
        return [_without_cache_marks(part) for part in value]
    if isinstance(value, dict):
        return {name: _without_cache_marks(part) for name, part in value.items() if name != "cache_control"}
    return value
