"""One item in, one answer out."""

import unicodedata
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING, NotRequired, TypedDict

from runs.engine.children import Answered
from runs.engine.context import Context
from runs.engine.outcomes import Outcome, RunStopped
from runs.llm.prompt import prompt_text, user
from runs.llm.schemas import InvalidReply
from runs.models import Status
from runs.models.fields import to_json
from runs.refusal import Refusal
from runs.strategies.map_reduce.cascade import Guess
from runs.strategies.map_reduce.forecast import longest_message, message_bytes
from runs.strategies.map_reduce.plan import MapPlan
from runs.strategies.map_reduce.reuse import Original

if TYPE_CHECKING:
    from runs.strategies.map_reduce.local import Labeller

REPAIR_PROMPT = prompt_text(__file__, "repair")
WARM_UP_MESSAGE = prompt_text(__file__, "warm_up")
MAX_PROBLEM_LENGTH = 400
REPAIR_BYTES = len(REPAIR_PROMPT) + MAX_PROBLEM_LENGTH + 200
CALIBRATION = "calibrate"


class Task(TypedDict):
    """The spec of an item's run."""

    map: str
    text: str
    guess: NotRequired[Guess]


def free_answer(plan: MapPlan, text: str, original: Original | None, guess: Guess | None) -> Answered | None:
    """An earlier run's answer, or else the classifier's if it is sure. Either leaves a worker nothing to do."""
    if original:
        link = {"original_run_id": original["run_id"], "fields": original["fields"]}
        return Answered({"fields": original["fields"], "worker": "reused", "original": original}, "reuse", text, link)
    if guess and guess["route"] == "keep" and not plan.recipe.answers.problems(guess["fields"]):
        return Answered({"fields": guess["fields"], "worker": "local"}, "local", text, guess)
    return None


async def answer(ctx: Context, plan: MapPlan, task: Task) -> Outcome:
    """For an item with no free answer."""
    text, guess = task["text"], task.get("guess")
    if plan.recipe.worker == "rules":
        return _apply_rules(ctx, plan, text)
    if not text.strip():
        return _dropped("The item has no text.")
    if guess and plan.model is None:
        ctx.note("local", guess, kind="local", request=text)
        return _dropped(f"The classifier's answer breaks the schema: {plan.recipe.answers.problems(guess['fields'])}.")
    outcome = await _ask_model(ctx, plan, text)
    if guess and outcome.status == Status.DONE:
        audit = {"agreed": outcome.output["fields"] == guess["fields"]} if guess["route"] == "audit" else {}
        return replace(outcome, output=outcome.output | {"routed": True, **audit})
    return outcome


async def classify(ctx: Context, plan: MapPlan, sample: list[int]) -> dict[str, Guess]:
    """The local classifier's guess for each position outside the sample."""

    @cache
    def labeller() -> "Labeller":
        from runs.strategies.map_reduce.local import Labeller

        return Labeller(ctx.run.id, plan, sample)

    try:
        lowest = 0
        if plan.recipe.calls_a_model:
            calibration = await ctx.step(CALIBRATION, lambda: labeller().calibrate().model_dump())
            lowest = calibration["threshold"]
        return await ctx.step("classify", lambda: labeller().guesses(lowest))
    except Refusal as refusal:
        raise RunStopped(refusal.detail) from None


async def _ask_model(ctx: Context, plan: MapPlan, text: str) -> Outcome:
    if message_bytes(text) > longest_message(plan.prompt):
        model = plan.prompt.model
        return _dropped(f"Too long for {model.id}: {len(text):,} characters, for {model.context_window:,} tokens.")
    messages = [user(text)]
    for key in ("answer", "repair"):
        reply = await ctx.call(key, plan.prompt, messages)
        try:
            return Outcome({"fields": plan.recipe.answers.read(reply)})
        except InvalidReply as invalid:
            problem = str(invalid)[:MAX_PROBLEM_LENGTH]
        repair = REPAIR_PROMPT.format(problem=problem, schema=to_json(plan.recipe.answer_schema))
        messages = [*messages, reply.as_message(), user(repair)]
    return _dropped(f"Still invalid after one repair: {problem}.", discard=("answer", "repair"))


def _apply_rules(ctx: Context, plan: MapPlan, text: str) -> Outcome:
    # As typed on a keyboard, too: no rule is written with no-break spaces, or with accents apart from their letters.
    spellings = {text, unicodedata.normalize("NFKC", text)}
    matched = next((rule for rule in plan.recipe.rules if any(map(rule.pattern.search, spellings))), None)
    ctx.note("rules", matched and matched.model_dump(), kind="rules", request=text)
    if matched is None:
        return _dropped("No rule matched.")
    if problems := plan.recipe.answers.problems(matched.set):
        return _dropped(f"The rule that matched breaks the schema: {problems}.")
    return Outcome({"fields": matched.set})


def _dropped(reason: str, discard: tuple[str, ...] = ()) -> Outcome:
    return Outcome({"dropped": True}, Status.FAILED, reason, discard=discard)
