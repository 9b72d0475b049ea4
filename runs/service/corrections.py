"""A person corrects a result, and may hand it to the recipe as an example or to its golden as a test."""

from dataclasses import dataclass
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from pydantic import Field

from runs import hooks
from runs.llm.schemas import Schema
from runs.models import Correction, Item, Result, Run, SavedRecipe
from runs.models.access import require_control
from runs.refusal import BadInput
from runs.service.recipe_examples import put_example, remove_example
from runs.service.recipes import require_editable
from runs.service.result_table import map_plan
from runs.strategies.map_reduce.plan import MapPlan
from runs.strategies.swarm import Strict

Use = Correction.Use


class Change(Strict):
    item_id: str = Field(pattern=r"^[^\x00]*$")
    fields: dict[str, Any] = Field({}, description="The worker's own value undoes a correction; null clears a field.")
    use: Use | None = Field(None, description="Where the row also goes; empty for nowhere. Left out, it stays.")


@dataclass(frozen=True)
class Case:
    """An item with the right value of each field, as a golden receives it."""

    recipe_name: str
    run: Run
    item: Item
    columns: list[str]
    values: dict[str, Any]


@transaction.atomic
def correct(user: User, run: Run, change: Change) -> Correction:
    require_control(user, run)
    plan = map_plan(run)
    item = Item.objects.filter(dataset_id=plan.dataset, item_id=change.item_id).first()
    result = item and Result.objects.select_for_update().filter(run=run, item=item).order_by().last()
    if not item or not result:
        raise BadInput(f"Run {run.id} has no result for the item “{change.item_id}”.")
    _check(plan, change.fields)
    correction = run.corrections.filter(item=item).first() or Correction(run=run, item=item)
    answered, was = result.fields or {}, correction.use
    values = answered | correction.fields | change.fields
    correction.fields = {name: value for name, value in values.items() if value != answered.get(name)}
    correction.use = was if change.use is None else change.use.value
    if correction.use or was:
        _place(user, Case(plan.recipe_name, run, item, plan.columns, values), plan, was, correction.use)
    correction.author = user
    correction.save()
    if not correction.fields and not correction.use:
        correction.delete()
    return correction


def _check(plan: MapPlan, fields: dict[str, Any]) -> None:
    if unknown := [name for name in fields if name not in plan.recipe.field_names]:
        raise BadInput(f"“{unknown[0]}” is not one of the recipe's fields: {', '.join(plan.recipe.field_names)}.")
    schema = plan.recipe.answer_schema
    given = {name: value for name, value in fields.items() if value is not None or name in schema.get("required", [])}
    if problems := Schema(schema | {"required": []}).problems(given):
        raise BadInput(f"The correction does not fit the recipe: {problems}.")


def _place(user: User, case: Case, plan: MapPlan, was: str, use: str) -> None:
    """Joining the examples leaves the golden, and the reverse: a recipe is never tested on what it was shown."""
    recipe = SavedRecipe.objects.select_for_update().filter(name=case.recipe_name).first()
    if recipe is None:
        raise BadInput("Examples and tests belong to a saved recipe, and this run has none.")
    require_editable(user, recipe)
    if use and (lacking := [name for name in plan.recipe.answer_schema.get("required", []) if name not in case.values]):
        raise BadInput(f"Fill in {', '.join(lacking)} first.")
    if use == Use.EXAMPLE:
        hooks.FORGET_TEST.collect(user, case)
        put_example(user, recipe, case.item, case.columns, case.values)
        return
    if use == Use.TEST or was == Use.EXAMPLE:
        remove_example(user, recipe, case.item, case.columns)
    if use == Use.TEST and not hooks.KEEP_AS_TEST.collect(user, case):
        raise BadInput(f"“{recipe.name}” has no golden yet. Make one on the Evals page.")
    if was == Use.TEST and use == Use.NONE:
        hooks.FORGET_TEST.collect(user, case)
