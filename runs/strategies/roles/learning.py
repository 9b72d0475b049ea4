"""The learning step: one cheap call that turns what the roles did into lessons."""

from contextlib import suppress

from runs.agents.agent import Agent
from runs.agents.loop import converse
from runs.engine.context import Context
from runs.engine.outcomes import RunStopped
from runs.llm.prices import Model
from runs.llm.prompt import prompt_text
from runs.models import Pattern, Status
from runs.models.pattern import MAX_LESSON_LENGTH
from runs.strategies.roles.bank import Bank
from runs.strategies.roles.dossier import Dossier

LEARN = prompt_text(__file__, "learn")
SUCCESSES_NEEDED = 2
MAX_LESSONS = 3
DOSSIER_BYTES = 12_000
LESSON_TOKENS = 600


def teacher(model: Model, roles: list[str]) -> Agent:
    text = {"type": "string", "minLength": 1, "maxLength": MAX_LESSON_LENGTH}
    lesson = {"role": {"type": "string", "enum": ["all", *roles]}, "text": text}
    lessons = {"type": "array", "minItems": 1, "items": {"type": "object", "required": [*lesson], "properties": lesson}}
    schema = {"type": "object", "required": ["lessons"], "properties": {"lessons": lessons}}
    return Agent(model, LEARN, schema=schema, max_tokens=LESSON_TOKENS, output_retries=0)


async def learn(ctx: Context, model: Model, bank: Bank, dossier: Dossier, patterns: list[Pattern]) -> None:
    """Spends only what the job has left. The report stands whether or not this works."""
    successes = [p for p in patterns if p.outcome == Status.DONE and (p.citations_passed or not p.citations)]
    if len(successes) < SUCCESSES_NEEDED:
        return
    scores = "\n".join(map(_score, patterns))
    opening = f"Task: {bank.task}\n\n{scores}\n\n{dossier.text(DOSSIER_BYTES)}"
    with suppress(RunStopped):
        report = await converse(ctx, teacher(model, [pattern.role for pattern in patterns]), opening, "learning")
        lessons = report.answer["lessons"][:MAX_LESSONS]
        await ctx.write("lessons learnt", lambda tx: bank.store_lessons(lessons), request=lessons)


def _score(pattern: Pattern) -> str:
    cited = f", {pattern.citations_passed} of {pattern.citations} citations passed" if pattern.citations else ""
    used = "" if pattern.claims_used is None else f", {pattern.claims_used} of {pattern.claims} claims used"
    return f"{pattern.role}: {pattern.outcome}{cited}{used}. {pattern.reason}".rstrip()
