"""An output schema may have citations anywhere in it. With a project, each must hold for the output to be valid."""

from collections.abc import Iterator
from typing import Any

from runs.engine.context import Context
from runs.refusal import Refusal, parse
from runs.sources.citations import Citation, Claim, check_claims

MAX_NAMED = 5


async def bad_citations(ctx: Context, snapshot_id: str | None, answer: Any) -> str:
    """Names the citations that do not hold, and corrects in place the lines of those that do."""
    if snapshot_id is None or not (cited := list(_citations(answer))):
        return ""
    problems = await ctx.read(lambda: [problem for one in cited if (problem := _check(snapshot_id, one))])
    return " ".join(problems[:MAX_NAMED])


def _check(snapshot_id: str, cited: dict[str, Any]) -> str:
    try:
        citation = parse(Citation, {name: cited[name] for name in Citation.model_fields})
    except Refusal as refusal:
        return refusal.detail
    checked = check_claims(snapshot_id, [Claim(text="Cited.", citations=[citation])])
    if checked.rejected:
        return checked.rejected[0].reason
    cited.update(checked.passed[0].citations[0].model_dump())
    return ""


def _citations(value: Any) -> Iterator[dict[str, Any]]:
    if isinstance(value, dict) and value.keys() >= Citation.model_fields.keys():
        yield value
    elif isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _citations(part)
