"""The lead's two calls. It has no tools, and all that it is ever shown is put together here."""

from collections import Counter
from dataclasses import replace
from pathlib import PurePosixPath
from textwrap import indent
from typing import Any

from runs.agents.loop import converse
from runs.engine.context import Context
from runs.engine.outcomes import RunStopped
from runs.sources.citations import RejectedClaim
from runs.sources.contents import open_snapshot
from runs.strategies.research.agents import answering_agent, splitting_agent
from runs.strategies.research.briefs import brief_for, preset_briefs
from runs.strategies.research.contract import citations_of
from runs.strategies.research.evidence import claims_of, identity
from runs.strategies.research.findings import Answer, Finding, Paragraph, Reading
from runs.strategies.research.plan import FEWEST_READERS, MOST_CLAIMS, Brief, Contract, ResearchPlan
from runs.strategies.research.prose import without_unchecked_references

LAYOUT_FOLDERS, LAYOUT_BYTES = 30, 1500
QUOTE_CHARACTERS = 600  # Of one claim's quotes together.
BYTES_PER_WORD = 12
UNGROUNDED = "The lead wrote this without resting it on checked claims."


async def split_question(ctx: Context, plan: ResearchPlan, snapshot_id: str) -> list[Brief]:
    assert plan.lead

    def distinct(answer: Any) -> list[str]:
        return list(dict.fromkeys(filter(None, map(str.strip, answer["briefs"]))))

    async def check(answer: Any) -> str:
        count = len(distinct(answer))
        fits = FEWEST_READERS <= count <= plan.most_readers
        return "" if fits else f"it has {count} different briefs, and needs {FEWEST_READERS} to {plan.most_readers}"

    agent = replace(splitting_agent(plan.lead, plan.most_readers), check=check)
    layout = await ctx.read(lambda: _layout(snapshot_id))
    opening = f"Question: {plan.question}\n\nThe largest folders, with their counts of files:\n{layout}"
    try:
        questions = distinct((await converse(ctx, agent, opening, "split")).answer)
    except RunStopped as stopped:
        if not stopped.discard:  # No reply came at all, and a reader would fare no better.
            raise
        questions = []
    briefs = [brief_for(question, plan.contract) for question in questions[: plan.most_readers]]
    return briefs + preset_briefs("fallback", plan.question, plan.contract)[: max(FEWEST_READERS - len(briefs), 0)]


async def write_answer(ctx: Context, plan: ResearchPlan, readings: list[Reading]) -> Answer:
    """Only paragraphs that rest wholly on checked claims. Raises RunStopped if the lead writes none."""
    assert plan.lead
    claims = claims_of(readings)

    def is_grounded(paragraph: dict[str, Any]) -> bool:
        return bool(paragraph["claims"]) and all(1 <= number <= len(claims) for number in paragraph["claims"])

    async def check(answer: Any) -> str:
        if answer["paragraphs"] and all(map(is_grounded, answer["paragraphs"])):
            return ""
        return f"every paragraph must list the claims that it rests on, numbered from 1 to {len(claims)}"

    numbers = {identity(claim): number for number, claim in enumerate(claims, 1)}
    reports = "\n\n".join(_show_reading(reading, numbers) for reading in readings)
    agent = replace(answering_agent(plan.lead), check=check)
    talk = await converse(ctx, agent, f"Question: {plan.question}\n\n{reports}", "answer")
    answer = talk.answer
    citations = citations_of(claims)
    paragraphs = [
        Paragraph(text=text, claims=sorted(set(paragraph["claims"])))
        for paragraph in filter(is_grounded, answer["paragraphs"])
        if (text := without_unchecked_references(paragraph["text"], citations))
    ]
    if not paragraphs:
        raise RunStopped("Nothing that it wrote cited a checked claim.", talk.keys)
    ungrounded = [paragraph["text"] for paragraph in answer["paragraphs"] if not is_grounded(paragraph)]
    rejected = [RejectedClaim(text=text, citations=[], reason=UNGROUNDED) for text in ungrounded]
    return Answer(paragraphs=paragraphs, rejected_claims=rejected)


def show_claim(number: int, claim: Finding, whole: bool = False) -> str:
    room = None if whole else QUOTE_CHARACTERS // len(claim.citations)
    quotes = (
        f"{citation.path}, lines {citation.start_line}-{citation.end_line}:\n{indent(citation.quote[:room], '> ')}"
        for citation in claim.citations
    )
    return "\n".join([f"[{number}] {claim.text}", *quotes])


def longest_report(contract: Contract) -> int:
    """In bytes, for a quote."""
    return contract.max_words * BYTES_PER_WORD + MOST_CLAIMS * 2 * QUOTE_CHARACTERS


def _show_reading(reading: Reading, numbers: dict[str, int]) -> str:
    lines = [f"# Brief: {reading.question}"]
    if (report := reading.report) is None:
        return f"{lines[0]}\nThis reader did not finish."
    lines += [f"{title}: {text}" for title, text in report.summary.items()]
    if report.rejected_claims:
        lines.append("Some of this reader's claims failed their checks, so trust nothing but the numbered claims.")
    lines += [show_claim(numbers[identity(claim)], claim) for claim in report.claims]
    return "\n".join(lines + [f"Open question: {gap}" for gap in report.gaps])


def _layout(snapshot_id: str) -> str:
    folders = Counter("/".join(PurePosixPath(path).parts[:-1][:2]) for path in open_snapshot(snapshot_id).paths)
    listing = "\n".join(f"{folder or '.'}/ {count}" for folder, count in sorted(folders.most_common(LAYOUT_FOLDERS)))
    return listing.encode()[:LAYOUT_BYTES].decode(errors="ignore")
