"""What a test's script receives, and what it may answer: a str, a dict (sent as JSON), or one of these."""

from dataclasses import dataclass, field
from typing import Any


@dataclass
class Say:
    """A billed reply. `tools` is a list of (name, input); `blocks` are sent as they are, before the text."""

    text: Any = ""
    tools: list = field(default_factory=list)
    blocks: list = field(default_factory=list)
    stop_reason: str | None = None
    output_tokens: int | None = None  # Cut down to max_tokens, like a real reply.
    usage: dict = field(default_factory=dict)  # Overrides, to play a server that miscounts.
    latency: float | None = None
    headers: dict = field(default_factory=dict)


@dataclass
class Fault:
    status: int
    type: str = "api_error"
    message: str = "Scripted fault"
    code: str | None = None
    retry_after: float | None = None


class Cut:
    """The request is billed, and then the connection drops."""


class Garbage:
    """The request is billed, and the reply is not JSON."""


@dataclass
class Request:
    body: dict

    @property
    def model(self):
        return self.body["model"]

    @property
    def messages(self):
        return self.body["messages"]

    @property
    def system(self):
        return text_of(self.body.get("system", ""))

    @property
    def first(self):
        """The text of the first message: for a map worker, its item."""
        return text_of(self.messages[0]["content"])

    @property
    def last(self):
        return text_of(self.messages[-1]["content"])

    @property
    def turn(self):
        return 1 + sum(message["role"] == "assistant" for message in self.messages)

    @property
    def tools(self):
        return [tool["name"] for tool in self.body.get("tools", [])]

    @property
    def tool_results(self):
        return [block for block in blocks_of(self.messages[-1]) if block["type"] == "tool_result"]

    @property
    def schema(self):
        return self.body.get("output_config", {}).get("format", {}).get("schema")


def blocks_of(message):
    content = message["content"]
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def text_of(content):
    if isinstance(content, str):
        return content
    return "\n".join(block.get("text") or text_of(block.get("content", "")) for block in content)


def example_of(schema, root=None):
    """The plainest value that a schema allows."""
    root = root or schema
    if "$ref" in schema:
        return example_of(root["$defs"][schema["$ref"].rpartition("/")[2]], root)
    if "const" in schema:
        return schema["const"]
    if "enum" in schema:
        return schema["enum"][0]
    if "anyOf" in schema:
        return example_of(schema["anyOf"][0], root)
    kind = schema["type"][0] if isinstance(schema["type"], list) else schema["type"]
    if kind == "object":
        return {name: example_of(part, root) for name, part in schema.get("properties", {}).items()}
    if kind == "array":
        return [example_of(schema["items"], root)] * schema.get("minItems", 0)
    text = "2026-01-01" if schema.get("format") == "date" else "billing"
    return {"string": text, "integer": 1, "number": 1, "boolean": False, "null": None}[kind]


def default_script(request):
    return example_of(request.schema) if request.schema else "Done."
