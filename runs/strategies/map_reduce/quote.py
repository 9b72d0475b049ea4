"""The price of a map: N × child + reduce."""

from typing import Any

from django.contrib.auth.models import User

from runs.models import Caps, Dataset, SavedRecipe
from runs.models.access import visible_datasets
from runs.models.fields import to_json
from runs.refusal import BadInput, Refusal, parse
from runs.sources.datasets import find_column
from runs.strategies.map_reduce.plan import MapPlan, MapSpec
from runs.strategies.map_reduce.recipe import Recipe, Reduce
from runs.strategies.map_reduce.workers import REPAIR_BYTES
from runs.strategies.swarm import Line, Proposal, usable_model

MESSAGE_BYTES = 40
TOKENS_PER_CHOICE = 10
TOKENS_PER_TEXT = 60


def quote(spec: MapSpec, user: User, caps: Caps) -> Proposal:
    recipe = find_recipe(spec.recipe)
    recipe = recipe.model_copy(update={"columns": spec.columns or recipe.columns})
    reduce = recipe.require_map_shape()
    dataset = visible_datasets(user).filter(id=spec.dataset).first()
    if dataset is None:
        raise BadInput(f"There is no dataset “{spec.dataset}”.")
    _check_fan_out(dataset.count, spec.paging, caps)
    plan = MapPlan(
        dataset=dataset.id,
        total=dataset.count,
        page_size=caps.max_children,
        recipe_name=spec.recipe if isinstance(spec.recipe, str) else "",
        recipe=recipe,
        columns=_input_columns(recipe, dataset),
        reduce=_resolve_reduce(reduce, recipe, dataset),
        model=usable_model(recipe.model) if recipe.worker == "model" else None,
    )
    items, first_hold = _price(plan, dataset)
    return Proposal(
        label=f"{plan.recipe_name or 'Map'} on {dataset.name}",
        plan=plan,
        lines=[items, Line("reduce", 1, 0, 0)],
        first_hold=first_hold,
        children=plan.total,
        pages=plan.pages,
        notes=_notes(plan),
        reads=[dataset],
        recipe=plan.recipe_name,
    )


def find_recipe(recipe: str | Recipe) -> Recipe:
    if isinstance(recipe, Recipe):
        return recipe
    if saved := SavedRecipe.objects.filter(name=recipe).first():
        return parse(Recipe, saved.body)
    names = ", ".join(SavedRecipe.objects.values_list("name", flat=True)[:20])
    raise BadInput(f"There is no recipe “{recipe}”. The recipes are: {names}.")


def _check_fan_out(count: int, paging: bool, caps: Caps) -> None:
    if count > caps.max_items:
        raise Refusal("fan_out_cap", f"{count:,} items are more than the max_items cap of {caps.max_items:,}.")
    if count > caps.max_children and not paging:
        raise Refusal(
            "fan_out_cap",
            f"{count:,} items need {count:,} workers, and a parent may have {caps.max_children}. "
            f"Turn paging on, or send at most {caps.max_children} items.",
        )


def _input_columns(recipe: Recipe, dataset: Dataset) -> list[str]:
    if not recipe.columns:
        return [column for column in dataset.columns if column != dataset.id_column] or dataset.columns
    return [_column(name, dataset.columns, "reads the column") for name in recipe.columns]


def _resolve_reduce(reduce: Reduce, recipe: Recipe, dataset: Dataset) -> Reduce:
    names = recipe.field_names + dataset.columns
    return Reduce(
        sort=["-" * key.startswith("-") + _column(key.removeprefix("-"), names, "sorts by") for key in reduce.sort],
        buckets=[_column(name, names, "counts by") for name in reduce.buckets],
        top=reduce.top,
    )


def _column(name: str, names: list[str], use: str) -> str:
    if (column := find_column(name, names)) is None:
        raise BadInput(f"The recipe {use} “{name}”, which is not one of: {', '.join(names[:40])}.")
    return column


def _price(plan: MapPlan, dataset: Dataset) -> tuple[Line, int]:
    """The items' line, and the hold of the longest item."""
    count = plan.total
    if plan.model is None:
        return Line("item", count, 0, 0), 0
    prompt = plan.prompt
    framing = MESSAGE_BYTES + sum(len(to_json(column).encode()) + 4 for column in plan.columns)
    mean = framing + -(-sum(dataset.column_bytes[column][0] for column in plan.columns) // count)
    longest = framing + sum(dataset.column_bytes[column][1] for column in plan.columns)
    expected = prompt.expected(mean, _answer_tokens(plan.recipe.answer_schema))
    # At worst every reply fills max_tokens, and is then sent back with the schema for its one repair.
    repair = REPAIR_BYTES + prompt.size + 5 * prompt.output_bound
    same_tier = plan.model.rates(prompt.input_bound + longest + repair) == plan.model.tiers[0]
    size = mean if same_tier else longest
    worst = prompt.hold(size) + prompt.hold(size + repair)
    return Line("item", count, count * expected, count * worst), prompt.hold(longest)


def _answer_tokens(schema: dict[str, Any]) -> int:
    def is_short(field: Any) -> bool:
        return "enum" in field or field.get("type") in ("integer", "number", "boolean")

    return sum(TOKENS_PER_CHOICE if is_short(field) else TOKENS_PER_TEXT for field in schema["properties"].values())


def _notes(plan: MapPlan) -> list[str]:
    worker = f"Each worker is {plan.model.id}." if plan.model else "Rules call no model, so this is free."
    if plan.pages == 1:
        return [worker]
    last = plan.total % plan.page_size
    pages = f"{plan.total:,} items are {plan.pages:,} pages of {plan.page_size}" + (
        f" (the last has {last})" * bool(last)
    )
    return [f"{pages}, under one cap and one ranking.", worker]
