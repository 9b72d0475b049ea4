"""From a launch spec to a frozen plan and its price."""

from django.contrib.auth.models import User

from runs.models import Caps, Dataset, Result, SavedRecipe
from runs.models.access import reusable_with
from runs.refusal import BadInput, Refusal, parse
from runs.sources.datasets import as_text, find_column, find_dataset, sources_of
from runs.strategies.map_reduce.cascade import sample_size
from runs.strategies.map_reduce.examples import Example, read_examples, to_show
from runs.strategies.map_reduce.forecast import forecast
from runs.strategies.map_reduce.notes import examples_note, notes
from runs.strategies.map_reduce.plan import MapPlan, MapSpec
from runs.strategies.map_reduce.price import plain_price, price
from runs.strategies.map_reduce.recipe import Recipe, Reduce
from runs.strategies.map_reduce.reuse import JOB_OF_RESULT, recipe_digest
from runs.strategies.map_reduce.survey import survey
from runs.strategies.swarm import Proposal, usable_model


def quote(spec: MapSpec, user: User, caps: Caps) -> Proposal:
    recipe = find_recipe(spec.recipe)
    recipe = recipe.model_copy(update={"columns": spec.columns or recipe.columns})
    recipe.require_map_shape()
    reads = [find_dataset(user, name) for name in (spec.dataset, recipe.examples) if name is not None]
    dataset = reads[0]
    _check_fan_out(dataset.count, spec.paging, caps)
    columns = _input_columns(recipe, dataset)
    examples = [] if recipe.examples is None else read_examples(reads[1], recipe, columns)
    if recipe.worker == "local":
        _check_teachable(recipe, examples)
    reduce = _resolve_reduce(recipe, dataset)
    model = usable_model(recipe.model) if recipe.calls_a_model else None
    plan = MapPlan(
        dataset=dataset.id,
        total=dataset.count,
        page_size=caps.max_children,
        recipe_name=spec.recipe if isinstance(spec.recipe, str) else "",
        recipe=recipe,
        columns=columns,
        reduce=reduce,
        model=model.in_batches() if model and spec.batch else model,
        list_model=model,
        example_count=len(examples),
        shown_examples=to_show(examples) if model else [],
        reuse=spec.reuse,
        sample=sample_size(recipe, examples, dataset.count, caps.max_children) if recipe.worker == "cascade" else 0,
    )
    if model:
        plan.digest = recipe_digest(recipe, model, plan.system, examples)
    tokens = forecast(plan.prompt, plan.digest) if model else None
    if recipe.classifies_locally:
        plan.plain_price = plain_price(plan, tokens)
    sources = [source for read in reads for source in sources_of(read)]
    items = survey(plan, dataset, reusable_with(sources, Result.objects.all(), JOB_OF_RESULT))
    priced = price(plan, items, tokens)
    # With nothing to reuse, no page needs to look.
    plan.reuse, plan.warm_up = items.reused > 0, priced.warm_up
    return Proposal(
        label=f"{plan.recipe_name or 'Map'} on {dataset.name}",
        plan=plan,
        lines=priced.lines,
        savings=priced.savings,
        first_hold=priced.first_hold,
        children=plan.total,
        pages=plan.pages,
        notes=[*notes(plan, items, tokens, priced), *(examples_note(plan, reads[1]) if examples else ())],
        reads=reads,
        recipe=plan.recipe_name,
    )


def find_recipe(recipe: str | Recipe) -> Recipe:
    if isinstance(recipe, Recipe):
        return recipe
    if saved := SavedRecipe.objects.filter(name=recipe).first():
        return parse(Recipe, saved.body)
    names = ", ".join(SavedRecipe.objects.values_list("name", flat=True)[:20])
    raise BadInput(f"There is no recipe “{recipe}”. The recipes are: {names}.")


def _check_teachable(recipe: Recipe, examples: list[Example]) -> None:
    for name, values in recipe.choices.items():
        taught = {as_text(example.fields[name]) for example in examples if name in example.fields}
        for value, description in zip(map(as_text, values), recipe.descriptions(name), strict=True):
            if not description and value not in taught:
                raise BadInput(
                    f"The local worker cannot tell when “{name}” is {value}. "
                    "Describe that value under “labels”, or give examples of it."
                )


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


def _resolve_reduce(recipe: Recipe, dataset: Dataset) -> Reduce:
    """With each name as the schema or the dataset spells it."""
    reduce, names = recipe.require_map_shape(), recipe.field_names + dataset.columns
    return Reduce(
        sort=["-" * key.startswith("-") + _column(key.removeprefix("-"), names, "sorts by") for key in reduce.sort],
        order={_column(name, names, "orders the values of"): values for name, values in reduce.order.items()},
        buckets=[_column(name, names, "counts by") for name in reduce.buckets],
        top=reduce.top,
    )


def _column(name: str, names: list[str], use: str) -> str:
    if (column := find_column(name, names)) is None:
        raise BadInput(f"The recipe {use} “{name}”, which is not one of: {', '.join(names[:40])}.")
    return column
