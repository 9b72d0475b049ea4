"""One role's run: it works within its share, and only what passes the checks is kept."""

from dataclasses import replace
from typing import Any

from runs.agents import web
from runs.agents.loop import converse
from runs.engine.context import Context
from runs.engine.outcomes import Outcome, RunStopped
from runs.engine.programs import program
from runs.llm.prompt import prompt_text
from runs.models.role import Stage
from runs.sources.citations import Checked, Claim, RejectedClaim, check_claims
from runs.strategies.roles import agents
from runs.strategies.roles.answers import Findings, KeptClaim, draft_of
from runs.strategies.roles.plan import Posting, Role
from runs.strategies.roles.prose import Evidence

FROM_NOTES = prompt_text(__file__, "from_notes")
SPENT = "It spent its share, and reported what it had."
LISTED_URLS = 40


@program("role")
async def play_role(ctx: Context) -> Outcome:
    posting = Posting.model_validate(ctx.run.spec)
    role, opening = posting.role, posting.opening
    reporter = agents.reporter(role, posting.snapshot_id)
    if role.stage == Stage.SYNTHESIS:
        return Outcome((await converse(ctx, reporter, opening)).answer)

    field, urls, spent = "", [], False
    if role.tailored:
        field, opening = await _briefed(ctx, role, opening)
    if role.source == "web":
        notes = await converse(ctx, agents.browser(role, len(opening.encode())), opening, "web")
        urls, spent = web.returned_urls(notes.messages), notes.short_of == "money"
        opening += "\n\n" + FROM_NOTES.format(notes=notes.answer, urls="\n".join(urls[:LISTED_URLS]) or "None.")

    async def check(answer: dict[str, Any]) -> Checked:
        claims = [Claim.model_validate(claim) for claim in answer["claims"]]
        return await ctx.read(lambda: check_claims(posting.snapshot_id, claims))

    async def failed_citations(answer: dict[str, Any]) -> str:
        return " ".join(f"“{claim.text[:60]}”: {claim.reason}" for claim in (await check(answer)).rejected[:8])

    reads_project = role.source == "project"
    report = await converse(ctx, replace(reporter, check=failed_citations if reads_project else None), opening)
    draft = draft_of(role.source, role.stage == Stage.REVIEW).model_validate(report.answer)
    findings = Findings(**draft.model_dump(), field=field)
    if reads_project:
        _keep_cited(findings, await check(report.answer))
    elif role.source == "web":
        _keep_returned(findings, urls)
    _check_prose(findings, Evidence(findings.claims, urls, [role.source]))
    spent = spent or report.short_of == "money"
    return Outcome(findings.model_dump(), reason=SPENT if spent else "", partial=spent)


async def _briefed(ctx: Context, role: Role, opening: str) -> tuple[str, str]:
    try:
        briefing = (await converse(ctx, agents.tailor(role), opening, "briefing")).answer
    except RunStopped:
        return "", opening  # Its general brief still serves.
    return briefing["field"], f"{opening}\n\nYour field is {briefing['field']}. {briefing['brief']}"


def _keep_cited(findings: Findings, checked: Checked) -> None:
    findings.citations = sum(max(len(claim.citations), 1) for claim in findings.claims)
    findings.claims = [KeptClaim(text=claim.text, citations=claim.citations) for claim in checked.passed]
    findings.citations_passed = sum(len(claim.citations) for claim in findings.claims)
    findings.rejected_claims = checked.rejected


def _keep_returned(findings: Findings, urls: list[str]) -> None:
    for claim in findings.claims:
        findings.citations += max(len(claim.urls), 1)
        claim.urls = [url for url in claim.urls if url in urls]
        findings.citations_passed += len(claim.urls)
    reason = "It names no URL that the web tools returned."
    findings.rejected_claims = [
        RejectedClaim(text=claim.text, citations=[], reason=reason) for claim in findings.claims if not claim.urls
    ]
    findings.claims = [claim for claim in findings.claims if claim.urls]


def _check_prose(findings: Findings, evidence: Evidence) -> None:
    cleaned = evidence.keep_checked
    findings.summary, findings.gaps = cleaned(findings.summary), list(map(cleaned, findings.gaps))
    for claim in findings.claims:
        claim.text = cleaned(claim.text)
    for rejected in findings.rejected_claims:
        rejected.text = cleaned(rejected.text)
    for dispute in findings.disputes:
        dispute.why = cleaned(dispute.why)
