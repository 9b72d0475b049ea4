"""A reply of the Messages API. Blocks stay as they came, so that thinking can be sent back unchanged."""

from typing import Any

from pydantic import BaseModel, NonNegativeInt

from runs.llm.prices import Usage
from runs.llm.prompt import Message


class _CacheWrites(BaseModel):
    ephemeral_1h_input_tokens: NonNegativeInt = 0


class _ServerTools(BaseModel):
    web_search_requests: NonNegativeInt = 0


class _ReportedUsage(BaseModel):
    input_tokens: NonNegativeInt
    output_tokens: NonNegativeInt
    cache_read_input_tokens: NonNegativeInt | None = None
    cache_creation_input_tokens: NonNegativeInt | None = None
    cache_creation: _CacheWrites | None = None
    server_tool_use: _ServerTools | None = None
    inference_geo: str | None = None


class Reply(BaseModel):
    content: list[dict[str, Any]]
    stop_reason: str | None = None
    usage: _ReportedUsage

    @property
    def tokens(self) -> Usage:
        usage = self.usage
        hour = usage.cache_creation.ephemeral_1h_input_tokens if usage.cache_creation else 0
        return Usage(
            input=usage.input_tokens,
            output=usage.output_tokens,
            cache_read=usage.cache_read_input_tokens or 0,
            cache_write=max((usage.cache_creation_input_tokens or 0) - hour, 0),
            cache_write_1h=hour,
            web_searches=usage.server_tool_use.web_search_requests if usage.server_tool_use else 0,
            us_only=usage.inference_geo == "us",
        )

    def blocks(self, block_type: str) -> list[dict[str, Any]]:
        return [block for block in self.content if block.get("type") == block_type]

    @property
    def text(self) -> str:
        return "".join(str(block.get("text", "")) for block in self.blocks("text"))

    def as_message(self) -> Message:
        """The reply as the next request's history. The API rejects empty text and empty turns."""
        content = [block for block in self.content if block.get("type") != "text" or str(block.get("text", "")).strip()]
        message = {"role": "assistant", "content": content or "(no reply)"}
        return message if self.stop_reason in ("pause_turn", "tool_use") else closed(message)


def closed(message: Message) -> Message:
    """A turn that a user's message may follow. The API rejects one that ends in thinking, or in mid-search."""
    if message["role"] != "assistant" or isinstance(message["content"], str):
        return message
    answered = {block.get("tool_use_id") for block in message["content"]}
    content = [b for b in message["content"] if b.get("type") != "server_tool_use" or b.get("id") in answered]
    if not content or content[-1].get("type") in ("thinking", "redacted_thinking"):
        content.append({"type": "text", "text": "(no reply)"})
    return message | {"content": content}
