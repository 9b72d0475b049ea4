"""One reader: it answers one brief, and its report is checked before anyone sees it."""

import contextlib
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from runs.agents.loop import converse
from runs.engine.context import Context
from runs.engine.outcomes import Outcome
from runs.engine.programs import program
from runs.llm.prompt import Message
from runs.refusal import BadInput
from runs.sources.citations import Citation, RejectedClaim, check_claims
from runs.sources.contents import Contents, open_snapshot
from runs.sources.line_references import referred_to
from runs.strategies.research.agents import reader_agent
from runs.strategies.research.contract import Draft, breaches, citations_of, enforce
from runs.strategies.research.extractive import extract
from runs.strategies.research.findings import Finding, ReaderReport
from runs.strategies.research.judge import judge
from runs.strategies.research.plan import Assignment, ResearchPlan

OPENING_TOOLS = ("read_file", "outline")
LINE_NUMBER = re.compile(r"^(\d+\t|\S+:\d+: )", re.MULTILINE)


@program("reader")
async def run_reader(ctx: Context) -> Outcome:
    task = Assignment.model_validate(ctx.run.spec)
    plan = await ctx.plan(task.research_id, ResearchPlan)
    if plan.reader is None:
        return Outcome(await ctx.step("extract", lambda: extract(task).model_dump(), request=task.brief.question))
    return Outcome((await _read(ctx, plan, task)).model_dump())


async def _read(ctx: Context, plan: ResearchPlan, task: Assignment) -> ReaderReport:
    assert plan.reader
    contract = task.brief.contract
    rejected: dict[str, RejectedClaim] = {}  # From every draft: withdrawing a false claim does not hide it.

    async def check(answer: Any) -> str:
        draft = Draft.model_validate(answer)
        checked = await ctx.read(lambda: check_claims(task.snapshot_id, draft.claims))
        rejected.update({claim.model_dump_json(): claim for claim in checked.rejected})
        return breaches(contract, draft, checked)

    agent = replace(reader_agent(plan.reader, contract, plan.max_turns, task.snapshot_id), check=check)
    brief = task.brief.question
    narrowed = "" if brief == plan.question else f"\n\nYour brief: {brief}"
    talk = await converse(ctx, agent, f"Question: {plan.question}{narrowed}")

    draft = Draft.model_validate(talk.answer)
    checked = await ctx.read(lambda: check_claims(task.snapshot_id, draft.claims))
    claims, unsupported = [Finding(**claim.model_dump()) for claim in checked.passed], list[RejectedClaim]()
    if plan.judge and claims:
        claims, unsupported = await judge(ctx, plan.judge, claims)

    def finish() -> ReaderReport:
        contents = open_snapshot(task.snapshot_id)
        cited = _existing(contents, [citation.path for citation in citations_of(draft.claims)])
        seen = [*map(contents.text, cited), *_tool_results(talk.messages)]
        asked_about = _existing(contents, referred_to("\n".join(draft.specific_gaps)))
        places = [
            Citation(path=path, start_line=1, end_line=len(contents.lines(path)), quote="") for path in asked_about
        ]
        report = enforce(contract, draft, claims, [*rejected.values(), *unsupported], seen, places)
        report.files = _existing(contents, _opened_paths(talk.messages))
        return report

    report = await ctx.read(finish)
    report.moved, report.short_of, report.verdict.breach = checked.moved, talk.short_of, talk.breach
    report.verdict.state = "breached" if talk.breach else "repaired" if talk.retries else "kept"
    return report


def _blocks(messages: list[Message], block_type: str) -> Iterator[dict[str, Any]]:
    for message in messages:
        if isinstance(message["content"], list):
            yield from (block for block in message["content"] if block.get("type") == block_type)


def _opened_paths(messages: list[Message]) -> list[str]:
    inputs = [use.get("input") for use in _blocks(messages, "tool_use") if use.get("name") in OPENING_TOOLS]
    return [str(given.get("path")) for given in inputs if isinstance(given, dict)]


def _tool_results(messages: list[Message]) -> list[str]:
    """A reader may copy them with their line numbers or without."""
    results = [result["content"] for result in _blocks(messages, "tool_result") if not result.get("is_error")]
    return results + [LINE_NUMBER.sub("", result) for result in results]


def _existing(contents: Contents, names: list[str]) -> list[str]:
    paths = []
    for name in names:
        with contextlib.suppress(BadInput):
            paths.append(contents.resolve(name))
    return list(dict.fromkeys(paths))
