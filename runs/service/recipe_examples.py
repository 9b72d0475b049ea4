"""Adds an item to a saved recipe's examples, or takes it out. A dataset never changes, so each makes a new one."""

from typing import Any

from django.contrib.auth.models import User

from runs.models import Dataset, Item, SavedRecipe
from runs.models.access import visible_datasets
from runs.refusal import BadInput
from runs.service.uploads import derived_dataset, stored_rows
from runs.sources.datasets import NUMBERED, content_key, find_column, sources_of, store_rows
from runs.sources.item_files import Row
from runs.strategies.map_reduce.examples import READ_COLUMNS


def put_example(user: User, recipe: SavedRecipe, item: Item, columns: list[str], values: dict[str, Any]) -> None:
    if clash := next((name for name in values if find_column(name, columns)), None):
        raise BadInput(f"“{clash}” is both an input column and a field, so an example cannot hold the two.")
    earlier = _examples(user, recipe)
    # Every column is kept, so that the example still serves a launch that reads other ones.
    inputs = {name: item.fields.get(name, "") for name in item.dataset.columns if not find_column(name, values)}
    example = Row(item.item_id, inputs | values | {READ_COLUMNS: columns})
    sources = sources_of(item.dataset) + (sources_of(earlier) if earlier else [])
    _replace(user, recipe, [*_other_rows(earlier, item, columns), example], sources)


def remove_example(user: User, recipe: SavedRecipe, item: Item, columns: list[str]) -> None:
    earlier = _examples(user, recipe)
    rows = _other_rows(earlier, item, columns)
    if earlier and len(rows) < earlier.count:
        _replace(user, recipe, rows, sources_of(earlier))


def _examples(user: User, recipe: SavedRecipe) -> Dataset | None:
    if not (dataset_id := recipe.body.get("examples")):
        return None
    if (dataset := visible_datasets(user).filter(id=dataset_id).first()) is None:
        raise BadInput(f"The examples of “{recipe.name}” are gone, or are kept to other people.")
    return dataset


def _other_rows(examples: Dataset | None, item: Item, columns: list[str]) -> list[Row]:
    key = content_key(item.fields, columns)
    rows = stored_rows(examples.items.all()) if examples else ()
    return [row for row in rows if content_key(row.fields, columns) != key]


def _replace(user: User, recipe: SavedRecipe, rows: list[Row], sources: list[str]) -> None:
    recipe.body.pop("examples", None)
    if rows:
        dataset = derived_dataset(user, f"Examples of {recipe.name}", sources, listed=False)
        recipe.body["examples"] = store_rows(dataset, rows, NUMBERED).id
    recipe.save()
