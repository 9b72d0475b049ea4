"""One item in, one answer out."""

from runs.engine.context import Context
from runs.engine.outcomes import Outcome
from runs.llm.prompt import prompt_text, user
from runs.llm.schemas import InvalidReply
from runs.models import Status
from runs.models.fields import to_json
from runs.strategies.map_reduce.plan import MapPlan

REPAIR_PROMPT = prompt_text(__file__, "repair")
MAX_PROBLEM_LENGTH = 400
REPAIR_BYTES = len(REPAIR_PROMPT) + MAX_PROBLEM_LENGTH + 200


async def ask_model(ctx: Context, plan: MapPlan, text: str) -> Outcome:
    if not text.strip():
        return _dropped("The item has no text.")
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


async def apply_rules(ctx: Context, plan: MapPlan, text: str) -> Outcome:
    matched = next((rule for rule in plan.recipe.rules if rule.pattern.search(text)), None)
    ctx.note("rules", matched and matched.model_dump(), kind="rules", request=text)
    if matched is None:
        return _dropped("No rule matched.")
    if problems := plan.recipe.answers.problems(matched.set):
        return _dropped(f"The rule that matched breaks the schema: {problems}.")
    return Outcome({"fields": matched.set})


def _dropped(reason: str, discard: tuple[str, ...] = ()) -> Outcome:
    return Outcome({"dropped": True}, Status.FAILED, reason, discard=discard)


WORKERS = {"model": ask_model, "rules": apply_rules}
