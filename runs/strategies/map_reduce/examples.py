"""A recipe's examples: rows whose right values are known."""

from collections import defaultdict
from itertools import chain, zip_longest
from typing import Any

from pydantic import BaseModel

from runs.models import Dataset
from runs.models.fields import to_json
from runs.refusal import BadInput
from runs.sources.datasets import as_text, find_column
from runs.sources.field_values import FieldReader
from runs.strategies.map_reduce.recipe import Recipe

READ_COLUMNS = "columns read"  # In an example that was a correction: the columns that its worker saw.
MOST_SHOWN = 40
SHOWN_BYTES = 12_000
SHOWN_LENGTH = 600


class Example(BaseModel):
    inputs: dict[str, str]
    fields: dict[str, Any]  # A row may give only some of them.


def read_examples(dataset: Dataset, recipe: Recipe, columns: list[str]) -> list[Example]:
    """Of rows with the same input, the later one wins, field by field."""
    inputs = [find_column(name, dataset.columns) for name in columns]
    if not any(inputs) and READ_COLUMNS not in dataset.columns:
        raise BadInput(f"The examples in {dataset.name} lack the column “{columns[0]}”, which the recipe reads.")
    answers = {name: column for name in recipe.field_names if (column := find_column(name, dataset.columns))}
    if not answers:
        names = ", ".join(recipe.field_names)
        raise BadInput(f"The examples in {dataset.name} need a column for at least one of the fields: {names}.")
    readers = {name: FieldReader(recipe.answer_schema, name) for name in answers}
    known: dict[tuple[str, ...], dict[str, Any]] = defaultdict(dict)
    for item_id, row in dataset.items.values_list("item_id", "fields").iterator():
        texts = _texts(row, inputs)
        for name, column in answers.items():
            if (cell := as_text(row.get(column)).strip()) and any(map(str.strip, texts)):
                try:
                    known[texts][name] = readers[name].read_choice(cell)
                except ValueError as error:
                    raise BadInput(f"Example {item_id} of {dataset.name}, {name}: {error}.") from None
    return [Example(inputs=dict(zip(columns, texts, strict=True)), fields=fields) for texts, fields in known.items()]


def _texts(row: dict[str, Any], inputs: list[str | None]) -> tuple[str, ...]:
    """A column that the row lacks is empty. A correction of another kind of export brings the text it was made on."""
    then = [find_column(name, row) for name in read] if isinstance(read := row.get(READ_COLUMNS), list) else []
    if then and set(then).isdisjoint(inputs) and not all(column in row for column in inputs):
        return "\n".join(as_text(row.get(column or "")) for column in then), *[""] * (len(inputs) - 1)
    return tuple(as_text(row.get(column or "")) for column in inputs)


def to_show(examples: list[Example]) -> list[Example]:
    """The few that go into a model's prompt: the newest of each answer in turn, so that a correction is among them."""
    by_answer = defaultdict(list)
    for example in reversed(examples):
        by_answer[to_json(example.fields)].append(example)
    shown: list[Example] = []
    room = SHOWN_BYTES
    for example in filter(None, chain.from_iterable(zip_longest(*by_answer.values()))):
        short = Example(inputs={name: _opening(text) for name, text in example.inputs.items()}, fields=example.fields)
        room -= len(short.model_dump_json().encode())
        if len(shown) == MOST_SHOWN or (shown and room < 0):
            break
        shown.append(short)
    return shown


def _opening(text: str) -> str:
    return text if len(text) <= SHOWN_LENGTH else text[:SHOWN_LENGTH] + "…"
