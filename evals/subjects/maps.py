"""Maps. The sequential pass is the same recipe, given to a careful model one item at a time."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

import orjson
from django.contrib.auth.models import User

from evals.models import Suite
from evals.scoring.checks import same
from evals.scoring.report import Fields, Try
from evals.specs import GoldenSpec, Variant
from evals.subjects.subject import Setup, Shape
from runs.llm.prompt import fingerprint
from runs.models import Caps, Item, Result, Run, Status
from runs.models.fields import to_json
from runs.refusal import BadInput, parse
from runs.sources.datasets import find_column
from runs.strategies.map_reduce.plan import MapPlan, MapSpec
from runs.strategies.map_reduce.quote import find_recipe, quote
from runs.strategies.map_reduce.recipe import Recipe, Reduce
from runs.strategies.map_reduce.reduce import Answer, rank
from runs.strategies.swarm import Proposal

Columns = Mapping[str, Fields]


class Maps:
    child_kind = "map"
    noun = "item"

    def check(self, suite: Suite, user: User) -> None:
        self.shape(suite)

    def shape(self, suite: Suite) -> Shape:
        recipe = recipe_of(suite)
        names = recipe.field_names + suite.dataset.columns
        reduce = recipe.require_map_shape()
        order = {find_column(name, names) or name: values for name, values in reduce.order.items()}
        sort = [
            "-" * key.startswith("-") + (find_column(key.removeprefix("-"), names) or key.removeprefix("-"))
            for key in reduce.sort
        ]
        properties = recipe.answer_schema["properties"]
        closed = [name for name, field in properties.items() if recipe.choices[name] or not _is_prose(field)]
        return Shape(recipe.answer_schema, closed or recipe.field_names, sort, order)

    def swarm_pass(self, suite: Suite, variant: Variant, user: User, caps: Caps) -> Proposal:
        if variant.single:
            raise BadInput("A map has no single-agent form. Its sequential pass is its golden.")
        spec = _spec(suite, {"recipe": variant.recipe} if variant.recipe else {})
        changes = variant.model_dump(include={"model", "instructions"}, exclude_none=True)
        if changes and not find_recipe(spec.recipe).calls_a_model:
            changes["worker"] = "model"
        return quote(_with(spec, changes), user, caps)

    def sequential_pass(self, suite: Suite, spec: GoldenSpec, user: User, caps: Caps) -> Proposal:
        instructions = spec.instructions or recipe_of(suite).instructions
        if not instructions.strip():
            raise BadInput("This recipe has no instructions. Write some for the careful worker, or import labels.")
        changes = {"worker": "model", "model": spec.model, "instructions": instructions}
        proposal = quote(_with(_spec(suite, {}), changes), user, caps)
        return replace(proposal, plan=proposal.plan.model_copy(update={"one_at_a_time": True}))

    def setup(self, plan: Any) -> Setup:
        plan = MapPlan.model_validate(plan)
        recipe = plan.recipe
        model = plan.model.id if plan.model else ""
        texts = {
            "Worker": recipe.worker,
            "Model": model,
            "Instructions": recipe.instructions.strip() if model else "",
            "Rules": "\n".join(f"{rule.match or '(anything)'} → {to_json(rule.set)}" for rule in recipe.rules),
            "Labels": "\n".join(
                f"{name} = {value}: {text}" for name, part in recipe.labels.items() for value, text in part.items()
            ),
            "Examples": f"{plan.example_count:,} examples" * bool(plan.example_count),
            "Columns": ", ".join(plan.columns),
            "Schema": orjson.dumps(recipe.answer_schema, option=orjson.OPT_INDENT_2).decode(),
            "Reduce": f"sort by {', '.join(plan.reduce.sort) or 'id'}"
            + "".join(f"\n{name}: {', '.join(values)}" for name, values in plan.reduce.order.items()),
            "Answer limit": f"{recipe.max_tokens} tokens" if model else "",
            "Precision": str(recipe.precision) if recipe.worker == "cascade" else "",
        }
        return Setup(
            texts=texts,
            deterministic=not recipe.calls_a_model,
            recipe_name=plan.recipe_name,
            recipe_digest=fingerprint(orjson.dumps([texts | {"Columns": ""}, recipe.examples])),
            sort=plan.reduce.sort,
            order=plan.reduce.order,
            examples=recipe.examples,
            columns=plan.columns,
        )

    def tries(self, run: Run) -> Iterator[tuple[str, Try]]:
        plan = MapPlan.model_validate(run.spec)
        tier_of = tiers(plan.reduce.sort, sort_columns(plan.dataset, plan.reduce.sort, plan.recipe.field_names))
        rows = Result.objects.filter(run_id=run.id).values_list(
            "item__item_id", "status", "fields", "rank", "child_id", "child__cost"
        )
        for item_id, status, fields, place, child_id, cost in rows.iterator():
            tier = tier_of(item_id, fields or {}) if status == "done" else 0
            yield item_id, Try(status, fields, place, tier, child_id or "", cost or 0)

    def answer_of(self, child: Run) -> tuple[str, Fields | None]:
        if child.status == Status.DONE:
            return "done", child.output["fields"]
        return "dropped" if child.output else "missing", None

    def as_label(self, fields: Fields) -> Fields:
        return fields

    def check_for(self, name: str, top: int) -> Callable[[Any, Any], bool]:
        return same


def recipe_of(suite: Suite) -> Recipe:
    return find_recipe(_spec(suite, {}).recipe)


def sort_columns(dataset_id: str, sort: list[str], field_names: Iterable[str]) -> Columns:
    """By item, the columns that a sort reads. Most read only result fields, and then no item is loaded."""
    if not (wanted := {key.removeprefix("-") for key in sort} - set(field_names)):
        return {}
    items = Item.objects.filter(dataset_id=dataset_id).values_list("item_id", "fields")
    return {item_id: {name: fields.get(name) for name in wanted} for item_id, fields in items.iterator()}


def reduce_labels(
    labels: Mapping[str, Fields], columns: Columns, sort: list[str], order: dict[str, list[str]]
) -> list[str]:
    """Item ids in the order that the map's own reduce gives to these labels."""
    nothing: Fields = {}
    items = {item_id: columns.get(item_id, nothing) for item_id in labels}
    answers = (Answer(item_id, "done", fields) for item_id, fields in labels.items())
    return [row.item_id for row in rank(items, answers, Reduce(sort=sort, order=order))]


def tiers(sort: list[str], columns: Columns) -> Callable[[str, Fields], int]:
    """Given ranked items in turn, numbers them so that those with equal sort values share a number."""
    names = [key.removeprefix("-") for key in sort]
    last: list[Any] | None = None
    tier = -1

    def tier_of(item_id: str, fields: Fields) -> int:
        nonlocal last, tier
        values = [fields[name] if name in fields else columns.get(item_id, {}).get(name) for name in names]
        tier, last = tier + (values != last), values
        return tier

    return tier_of


def _spec(suite: Suite, changes: dict[str, Any]) -> MapSpec:
    """A repeat that took a stored answer would measure nothing, and a batch would measure the provider's queue."""
    return parse(MapSpec, suite.spec | changes | {"dataset": suite.dataset_id, "reuse": False, "batch": False})


def _with(spec: MapSpec, changes: dict[str, Any]) -> MapSpec:
    if not changes:
        return spec
    recipe = parse(Recipe, find_recipe(spec.recipe).model_dump(exclude_unset=True) | changes)
    return spec.model_copy(update={"recipe": recipe})


def _is_prose(field: Any) -> bool:
    return isinstance(field, dict) and "string" in field.get("type", "") and "format" not in field
