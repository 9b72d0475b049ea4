"""The optional pass that asks whether a real quote supports its claim."""

from runs.agents.loop import converse
from runs.engine.context import Context
from runs.engine.outcomes import RunStopped
from runs.llm.prices import Model
from runs.sources.citations import RejectedClaim
from runs.strategies.research.agents import judging_agent
from runs.strategies.research.findings import Finding
from runs.strategies.research.lead import show_claim

UNSUPPORTED = "The quote is real, but the judge found that it does not support the claim."


async def judge(ctx: Context, model: Model, claims: list[Finding]) -> tuple[list[Finding], list[RejectedClaim]]:
    """Only a clear “unsupported” rejects a claim. With no verdict, for whatever cause, it stays as “unchecked”."""
    listing = "\n\n".join(show_claim(number, claim, whole=True) for number, claim in enumerate(claims, 1))
    try:
        verdicts = (await converse(ctx, judging_agent(model), listing, "judge")).answer["verdicts"]
    except RunStopped:
        verdicts = []
    kept, rejected = [], []
    for number, claim in enumerate(claims, 1):
        said = {verdict["verdict"] for verdict in verdicts if verdict["claim"] == number}
        if said == {"unsupported"}:
            rejected.append(RejectedClaim(text=claim.text, citations=claim.citations, reason=UNSUPPORTED))
        else:
            kept.append(claim.model_copy(update={"support": "supported" if said == {"supported"} else "unchecked"}))
    return kept, rejected
