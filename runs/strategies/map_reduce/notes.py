"""What a map's quote says in words."""

from collections.abc import Iterator

from runs.models import Dataset
from runs.money import readable
from runs.sources.datasets import find_column
from runs.strategies.map_reduce.forecast import KEPT_LOCAL_UNTIL_MEASURED, Forecast
from runs.strategies.map_reduce.plan import MapPlan
from runs.strategies.map_reduce.price import Price
from runs.strategies.map_reduce.reduce import Answer, rank
from runs.strategies.map_reduce.survey import Survey

NAMED = 10


def notes(plan: MapPlan, items: Survey, tokens: Forecast | None, price: Price) -> Iterator[str]:
    if plan.pages > 1:
        last = plan.total % plan.page_size
        pages = f"{plan.total:,} items are {plan.pages:,} pages of {plan.page_size}"
        yield f"{pages}{f' (the last has {last})' * bool(last)}, under one cap and one ranking."
    yield from _ranked_choices(plan)
    if plan.model is None or tokens is None:
        yield _free_worker(plan)
        return
    yield from _cascade(plan, tokens) if plan.recipe.classifies_locally else [f"Each worker is {plan.model.id}."]
    if len(plan.shown_examples) < plan.example_count:
        yield f"The model's prompt has room for {len(plan.shown_examples)} of the {plan.example_count:,} examples."
    if items.too_long:
        more = f" and {len(items.too_long) - NAMED:,} more" * (len(items.too_long) > NAMED)
        yield f"Too long for {plan.model.id}, and dropped rather than cut: {', '.join(items.too_long[:NAMED])}{more}."
    if plan.model.batched and items.fresh:
        yield (
            f"A batch takes up to a day, and holds about {readable(price.all_holds)} while it waits. "
            "Under a lower cap, the items go in several batches, one after another."
        )
    if tokens.runs:
        runs = f"{tokens.runs} earlier runs" if tokens.runs > 1 else "an earlier run"
        yield f"Token counts come from {tokens.measured_items:,} items in {runs} of this recipe."


def examples_note(plan: MapPlan, examples: Dataset) -> Iterator[str]:
    if lacking := [name for name in plan.columns if find_column(name, examples.columns) is None]:
        yield f"The examples lack some columns that workers read: {', '.join(lacking[:NAMED])}."


def _ranked_choices(plan: MapPlan) -> Iterator[str]:
    for key in plan.reduce.sort:
        name = key.removeprefix("-")
        if not (words := [value for value in plan.recipe.choices.get(name, []) if isinstance(value, str)]):
            continue
        answers = [Answer(word, "done", {name: word}) for word in words]
        ranked = rank({word: {} for word in words}, answers, plan.reduce.model_copy(update={"sort": [key]}))
        listed = ", ".join(row.item_id for row in ranked[:NAMED]) + ", …" * (len(ranked) > NAMED)
        how = "in this order" if plan.reduce.sizes(name, words).of_text else "alphabetically, as it has no reduce.order"
        yield f"“{name}” ranks {how}: {listed}."


def _free_worker(plan: MapPlan) -> str:
    if not plan.recipe.classifies_locally:
        return "Rules call no model, so this is free."
    taught = f"{plan.example_count:,} examples" if plan.example_count else "the labels alone"
    return f"The local classifier learns from {taught}. It calls no model, so this is free."


def _cascade(plan: MapPlan, tokens: Forecast) -> Iterator[str]:
    model, precision = tokens.prompt.model.id, f"{plan.recipe.precision * 100:g}%"
    if plan.sample == plan.total:
        yield f"There are too few examples and items to calibrate a classifier, so every item goes to {model}."
        return
    yield f"The local classifier keeps the items that it can label at {precision} precision. The rest go to {model}."
    if plan.sample:
        yield (
            f"There are too few examples, so the model first labels {plan.sample:,} items. "
            "The precision is then agreement with the model."
        )
    if tokens.kept_share is None:
        yield f"Until a run has measured it, the quote assumes that it keeps {KEPT_LOCAL_UNTIL_MEASURED:.0%}."
