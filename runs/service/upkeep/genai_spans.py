"""A job as OpenTelemetry spans, in the GenAI conventions. Ids follow from its own, so a repeat is the same trace."""

import hashlib
from collections.abc import Iterator
from datetime import datetime
from functools import cache
from typing import Any

from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import ReadableSpan
from opentelemetry.sdk.util.instrumentation import InstrumentationScope
from opentelemetry.trace import SpanContext, SpanKind, Status, StatusCode, TraceFlags

from runs.models import Run, Span, StoredPrompt
from runs.models.fields import to_json
from runs.models.run import root_of, subtree
from runs.money import exact

RESOURCE = Resource({"service.name": "swarmweb"})
SCOPE = InstrumentationScope("swarmweb")
FAULTS = {"failed", "unconfirmed", "refused", "exhausted", "stalled"}


def trace_of(job_id: str, with_content: bool) -> Iterator[ReadableSpan]:
    for run in Run.objects.filter(subtree(job_id)).defer("spec", "output", "launch", "quote").iterator():
        yield _run_span(run, with_content)
    prompts = cache(lambda digest: StoredPrompt.objects.filter(digest=digest).values_list("body", flat=True).first())
    for span in Span.objects.filter(subtree(job_id, "run_id")).iterator(200):
        yield _step_span(span, prompts(span.prompt_id) if span.prompt_id else None, with_content)


def _run_span(run: Run, with_content: bool) -> ReadableSpan:
    operation = "invoke_agent" if run.parent_run_id else "invoke_workflow"
    attributes = {
        "gen_ai.operation.name": operation,
        "gen_ai.agent.name" if run.parent_run_id else "gen_ai.workflow.name": run.role,
        "gen_ai.conversation.id": run.id,
        "swarmweb.parent_run_id": run.parent_run_id,
        "swarmweb.item_id": run.item_id,
        "swarmweb.subtree_cost_usd": exact(run.cost),
    }
    if with_content:  # A label or a reason may quote a question, an item or a reply.
        attributes |= {"swarmweb.label": run.label, "swarmweb.reason": run.reason or None}
    times = (run.started_at or run.created_at, run.finished_at)
    return _span(f"{operation} {run.role}", run.id, "", run.parent_run_id, times, run.status, attributes)


def _step_span(span: Span, prompt: dict[str, Any] | None, with_content: bool) -> ReadableSpan:
    name, attributes = span.kind, dict[str, Any]({"swarmweb.attempt": span.attempt})
    request, reply = (body if isinstance(body, dict) else {} for body in (span.request, span.reply))
    if span.kind == "model":
        name = f"chat {span.model}"
        attributes |= {
            "gen_ai.operation.name": "chat",
            "gen_ai.provider.name": "anthropic",
            "gen_ai.conversation.id": span.run_id,
            "gen_ai.request.model": span.model,
            "gen_ai.request.max_tokens": (prompt or {}).get("max_tokens"),
            "gen_ai.response.finish_reasons": [reply["stop_reason"]] if reply.get("stop_reason") else None,
            "gen_ai.usage.input_tokens": span.usage.prompt,
            "gen_ai.usage.output_tokens": span.output_tokens,
            "gen_ai.usage.cache_read.input_tokens": span.cache_read_tokens,
            "gen_ai.usage.cache_creation.input_tokens": span.cache_write_tokens + span.cache_write_1h_tokens,
            "swarmweb.cost_usd": exact(span.cost),
        }
        if with_content:
            answer = _message("assistant", reply.get("content", [])) | {"finish_reason": reply.get("stop_reason")}
            attributes |= {
                "gen_ai.system_instructions": to_json([_part(block) for block in (prompt or {}).get("system", ())]),
                "gen_ai.input.messages": to_json([_message(**message) for message in request.get("messages", ())]),
                "gen_ai.output.messages": to_json([answer] if reply else []),
            }
    elif span.kind == "tool":
        tool = str(request.get("name", ""))
        name = f"execute_tool {tool}".strip()
        attributes |= {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": tool}
        if with_content:
            attributes["gen_ai.tool.call.arguments"] = to_json(request.get("input"))
            attributes["gen_ai.tool.call.result"] = to_json(span.reply)
    times = (span.started_at, span.finished_at)
    return _span(name, span.run_id, f"{span.key} {span.attempt}", span.run_id, times, span.state, attributes)


def _message(role: str, content: str | list[dict[str, Any]]) -> dict[str, Any]:
    blocks = [{"type": "text", "text": content}] if isinstance(content, str) else content
    return {"role": role, "parts": [_part(block) for block in blocks]}


def _part(block: dict[str, Any]) -> dict[str, Any]:
    match block:
        case {"type": "text", "text": text}:
            return {"type": "text", "content": text}
        case {"type": "thinking", "thinking": text}:
            return {"type": "reasoning", "content": text}
        case {"type": "tool_use", "id": call_id, "name": name, "input": arguments}:
            return {"type": "tool_call", "id": call_id, "name": name, "arguments": arguments}
        case {"type": "tool_result", "tool_use_id": call_id, "content": content}:
            return {"type": "tool_call_response", "id": call_id, "response": content}
    return block


def _span(
    name: str,
    run_id: str,
    step: str,
    parent_id: str | None,
    times: tuple[datetime, datetime | None],
    state: str,
    attributes: dict[str, Any],
) -> ReadableSpan:
    attributes |= {"swarmweb.run_id": run_id, "swarmweb.state": state, "error.type": state if state in FAULTS else None}
    return ReadableSpan(
        name,
        _context(run_id, step),
        _context(parent_id, "") if parent_id else None,
        RESOURCE,
        {key: value for key, value in attributes.items() if value is not None},
        kind=SpanKind.CLIENT if name.startswith("chat ") else SpanKind.INTERNAL,
        status=Status(StatusCode.ERROR if state in FAULTS else StatusCode.UNSET),
        start_time=int(times[0].timestamp() * 1e6) * 1000,
        end_time=int((times[1] or times[0]).timestamp() * 1e6) * 1000,
        instrumentation_scope=SCOPE,
    )


def _context(run_id: str, step: str) -> SpanContext:
    return SpanContext(
        _number(root_of(run_id), 16), _number(f"{run_id} {step}", 8), False, TraceFlags(TraceFlags.SAMPLED)
    )


def _number(text: str, size: int) -> int:
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=size).digest())
