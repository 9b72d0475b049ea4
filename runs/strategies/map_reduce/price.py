"""The arithmetic of a map's quote: N × child + reduce, less what each way of paying less should save."""

from dataclasses import dataclass, field

from runs.llm.prices import Usage
from runs.llm.prompt import Prompt
from runs.models import Saving
from runs.models.pricing import resolve_model
from runs.refusal import Refusal
from runs.strategies.map_reduce.cascade import audit_size
from runs.strategies.map_reduce.forecast import KEPT_LOCAL_UNTIL_MEASURED, Forecast, forecast, message_bytes
from runs.strategies.map_reduce.plan import MapPlan, PlainPrice
from runs.strategies.map_reduce.survey import Survey
from runs.strategies.map_reduce.workers import REPAIR_BYTES, WARM_UP_MESSAGE
from runs.strategies.swarm import Line, Saves

Way = Saving.Way


@dataclass(frozen=True)
class Price:
    lines: list[Line]
    savings: list[Saves] = field(default_factory=list)
    first_hold: int = 0
    all_holds: int = 0
    warm_up: bool = False


def price(plan: MapPlan, items: Survey, tokens: Forecast | None) -> Price:
    if plan.model is None or plan.list_model is None or tokens is None:
        saved = items.fresh * plan.plain_price.of(items.mean_size)
        savings = [_saves(Way.LOCAL, items.fresh, saved)] if plan.recipe.classifies_locally else []
        return Price([Line("item", items.fresh, 0, 0), Line("reduce", 1, 0, 0)], savings)

    calls = _calls(plan, items, tokens)
    local = items.fresh - calls
    # A batch may run hours later, when any cache has gone, so it is quoted without one.
    warm_up = tokens.prefix_tokens > 0 and calls > 1 and not plan.model.batched
    plain = plan.list_model.cost(tokens.usage(items.mean_size))
    each = plan.model.cost((tokens.cached_usage if warm_up else tokens.usage)(items.mean_size))
    worst = _worst(plan, items)
    warming = _warm_up(plan, tokens) if warm_up else Line("cache warm-up", 0, 0, 0)
    lines = [
        Line("item", calls, calls * each, calls * worst),
        Line("local item", local, 0, local * worst),
        Line("reused item", items.reused, 0, 0),
        warming,
    ]
    savings = [
        _saves(Way.REUSE, items.reused, items.reused_cost),
        _saves(Way.LOCAL, local, local * plain),
        _saves(Way.BATCH, calls * plan.model.batched, calls * (plain - each)),
        _saves(Way.CACHE, calls * warm_up, calls * (plain - each) - warming.expected),
    ]
    return Price(
        lines=[*(line for line in lines if line.count), Line("reduce", 1, 0, 0)],
        savings=[saving for saving in savings if saving.items],
        first_hold=plan.prompt.hold(items.longest) if items.fresh else 0,
        all_holds=calls * plan.prompt.hold(items.mean_size),
        warm_up=warm_up,
    )


def plain_price(plan: MapPlan, tokens: Forecast | None) -> PlainPrice:
    """A local worker is compared with the model that its recipe names, if that has a price."""
    recipe = plan.recipe
    try:
        model = plan.list_model or resolve_model(recipe.model)
    except Refusal:
        return PlainPrice()
    tokens = tokens or forecast(Prompt(model, plan.system, recipe.max_tokens, recipe.answer_schema), plan.digest)
    fixed = model.cost(tokens.usage(0))
    return PlainPrice(fixed=fixed, per_kilobyte=model.cost(tokens.usage(1000)) - fixed)


def _saves(way: Saving.Way, items: int, amount: int) -> Saves:
    return Saves(way.value, str(way.label), items, amount)


def _calls(plan: MapPlan, items: Survey, tokens: Forecast) -> int:
    if not plan.recipe.classifies_locally:
        return items.fresh
    routed = items.fresh * (plan.total - plan.sample) // plan.total
    if tokens.kept_share is not None:
        return items.fresh - round(routed * tokens.kept_share)
    sure = round(routed * KEPT_LOCAL_UNTIL_MEASURED)
    return items.fresh - sure + audit_size(sure)


def _worst(plan: MapPlan, items: Survey) -> int:
    """At worst a reply fills max_tokens, and is then sent back with the schema for its one repair."""
    prompt = plan.prompt
    repair = REPAIR_BYTES + prompt.size + 5 * prompt.output_bound
    same_tier = prompt.model.rates(prompt.input_bound + items.longest + repair) == prompt.model.tiers[0]
    size = items.mean_size if same_tier else items.longest
    return prompt.hold(size) + prompt.hold(size + repair)


def _warm_up(plan: MapPlan, tokens: Forecast) -> Line:
    expected = plan.prompt.model.cost(Usage(cache_write=tokens.prefix_tokens, output=1))
    return Line("cache warm-up", 1, expected, plan.warm_up_prompt.hold(message_bytes(WARM_UP_MESSAGE)))
