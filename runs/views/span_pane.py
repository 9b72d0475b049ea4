"""One span in full: what was asked, what came back, and tokens × price."""

from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import orjson

from runs.llm.prices import MILLION, TOKEN_CLASSES, Model
from runs.llm.reply import Reply
from runs.models import Run, Span, StoredPrompt
from runs.models.fields import to_json
from runs.models.run import subtree

TABLE_LENGTH, TABLE_PARTS = 6000, 30
TOKEN_NAMES = dict(
    zip(TOKEN_CLASSES, ("Input", "Output", "Cache read", "Cache write", "Cache write, 1 h"), strict=True)
)


@dataclass(frozen=True)
class Charge:
    name: str
    tokens: int
    rate: int

    @property
    def cost(self) -> int:
        return self.tokens * self.rate // MILLION


@dataclass(frozen=True)
class Passage:
    speaker: str
    text: Any

    @cached_property
    def fields(self) -> dict[str, Any] | None:
        """Its content, if that is a JSON object small enough to read as a table."""
        text = self.text if isinstance(self.text, str) else to_json(self.text)
        if text.startswith("{") and len(text) <= TABLE_LENGTH and text.count("{") + text.count("[") <= TABLE_PARTS:
            with suppress(ValueError):
                return orjson.loads(text)
        return None


@dataclass
class SpanPane:
    span: Span
    attempts: list[Span]
    charges: list[Charge] = field(default_factory=list)
    system: str = ""
    after: Span | None = None
    asked: list[Passage] = field(default_factory=list)
    answered: list[Passage] = field(default_factory=list)


def span_pane(run: Run, span_id: str) -> SpanPane | None:
    if not span_id.isdecimal() or len(span_id) > 18:
        return None
    span = Span.objects.filter(subtree(run.id, "run_id"), id=span_id).select_related("run").first()
    if span is None:
        return None
    siblings = span.run.spans.defer("request", "reply").order_by("attempt")
    pane = SpanPane(span, list(siblings.filter(key=span.key)))
    if span.kind != "model":
        pane.asked = [] if span.request is None else [Passage("Input", span.request)]
        pane.answered = [] if span.reply is None else [Passage("Result", span.reply)]
        return pane
    if prompt := StoredPrompt.objects.filter(digest=span.prompt_id or "").first():
        rates = Model.model_validate(prompt.model).charged(Reply(**span.reply).tokens if span.reply else span.usage)
        charges = (
            Charge(title, getattr(span.usage, name), getattr(rates, name)) for name, title in TOKEN_NAMES.items()
        )
        pane.charges = [charge for charge in charges if charge.tokens]
        pane.system = "".join(block["text"] for block in prompt.body.get("system", ()))
    if span.request:
        pane.after = siblings.filter(key=span.request["after"] or "").last()
        pane.asked = [passage for message in span.request["messages"] for passage in _passages(**message)]
    if span.reply:
        pane.answered = _passages("assistant", span.reply["content"])
    return pane


def _passages(role: str, content: str | list[dict[str, Any]]) -> list[Passage]:
    if isinstance(content, str):
        return [Passage(role.capitalize(), content)]
    return [_passage(role, block) for block in content]


def _passage(role: str, block: dict[str, Any]) -> Passage:
    match block:
        case {"type": "text", "text": text}:
            return Passage(role.capitalize(), text)
        case {"type": "thinking", "thinking": text}:
            return Passage("Thinking", text)
        case {"name": name, "input": arguments}:
            return Passage(f"Calls {name}", arguments)
        case {"type": "tool_result", "content": content}:
            return Passage("Tool error" if block.get("is_error") else "Tool result", content)
    return Passage(str(block.get("type")), block)
