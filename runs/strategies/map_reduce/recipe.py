"""A recipe: what each worker does with its item, and how the answers are ranked."""

import re
from collections.abc import Iterable
from functools import cached_property
from typing import Any, Literal, Self

from pydantic import ConfigDict, Field, field_validator, model_validator

from runs.llm.schemas import Schema
from runs.refusal import Refusal
from runs.sources.datasets import as_text, find_column
from runs.sources.notations import Sizes, read_sizes
from runs.sources.patterns import compile_pattern
from runs.strategies.swarm import Strict

BOUNDARY_AT_OTHER_LETTER = re.compile(r"(?<!\\)\\b\(?[^\W\x00-\x7f]|[^\W\x00-\x7f]\)?\\b")


class Rule(Strict):
    match: str | None = Field(None, description="A pattern, case ignored. A rule without one matches everything.")
    set: dict[str, Any]

    @field_validator("match")
    @classmethod
    def _compiles(cls, pattern: str | None) -> str | None:
        compile_pattern(pattern or "")
        if BOUNDARY_AT_OTHER_LETTER.search(pattern or ""):
            raise ValueError(
                r"\b knows only the letters A to Z, so this rule would miss its word. "
                r"Write (^|\PL) before the word and ($|\PL) after it"
            )
        return pattern

    @cached_property
    def pattern(self) -> Any:
        return compile_pattern(self.match or "")


class Reduce(Strict):
    sort: list[str] = Field([], description="Result fields or item columns; a leading minus sorts downwards.")
    order: dict[str, list[str]] = Field({}, description="For a name in `sort`, its values in the order to rank them.")
    buckets: list[str] = []
    top: int = Field(10, ge=0, le=10_000)

    def sizes(self, name: str, values: Iterable[Any]) -> Sizes:
        """What a column's text ranks by: its place in `order`, or else the notation that these values are in."""
        if name in self.order:
            return Sizes({value: place for place, value in enumerate(self.order[name])})
        return read_sizes(values)


class Recipe(Strict):
    model_config = ConfigDict(serialize_by_alias=True)

    description: str = Field("", max_length=200)
    worker: Literal["model", "rules", "local", "cascade"] = "model"
    model: str = "cheap"
    instructions: str = ""
    columns: list[str] = Field([], description="What a worker sees. If empty, every column but the id.")
    answer_schema: dict[str, Any] = Field(alias="schema")
    max_tokens: int = Field(512, ge=1, le=64_000)
    rules: list[Rule] = []
    labels: dict[str, dict[str, str]] = Field({}, description="What each value means: {field: {value: description}}.")
    examples: str | None = Field(None, description="A dataset whose rows hold the input columns and the right values.")
    precision: float = Field(0.97, ge=0.5, lt=1, description="What the items that a cascade keeps local must reach.")
    reduce: Reduce | None = None
    tools: list[Any] = Field([], description="Must be empty: map workers have no tools.")

    @field_validator("answer_schema")
    @classmethod
    def _describes_an_object(cls, schema: dict[str, Any]) -> dict[str, Any]:
        Schema(schema)
        if schema.get("type") != "object" or not schema.get("properties"):
            raise ValueError('it must have "type": "object" and at least one entry under "properties"')
        return schema

    @model_validator(mode="after")
    def _suits_its_worker(self) -> Self:
        if self.calls_a_model:
            if not self.instructions.strip():
                raise ValueError(f"a {self.worker} worker needs instructions")
            self.answers.check_sendable()
        if self.worker == "rules" and not self.rules:
            raise ValueError("a rules worker needs at least one rule")
        if self.classifies_locally and (others := [name for name, values in self.choices.items() if not values]):
            raise ValueError(
                f"a {self.worker} worker fills only choices and yes/no fields, so it cannot fill "
                f"{', '.join(f'“{name}”' for name in others)}"
            )
        return self

    @model_validator(mode="after")
    def _labels_name_choices(self) -> Self:
        for name, described in self.labels.items():
            if not self.choices.get(name):
                raise ValueError(f"labels describe “{name}”, which is not a choice or yes/no field of the schema")
            values = [as_text(value) for value in self.choices[name]]
            if unknown := [value for value in described if value not in values]:
                raise ValueError(f"labels describe “{unknown[0]}”, which is not a value of “{name}”")
        return self

    @model_validator(mode="after")
    def _order_names_choices(self) -> Self:
        for name, listed in self.reduce.order.items() if self.reduce else ():
            field = find_column(name, self.choices) or ""
            if self.answers.is_numeric(self.answer_schema["properties"].get(field)):
                raise ValueError(f"reduce.order is for text, but “{name}” sorts by size. A minus reverses that")
            values = self.choices.get(field)
            if values and (unknown := [value for value in listed if value not in values]):
                raise ValueError(f"reduce.order lists “{unknown[0]}”, which is not a value of “{name}”")
        return self

    @property
    def calls_a_model(self) -> bool:
        return self.worker in ("model", "cascade")

    @property
    def classifies_locally(self) -> bool:
        return self.worker in ("local", "cascade")

    @cached_property
    def choices(self) -> dict[str, list[Any]]:
        """The values that each field may take. Empty for a field that is open, such as text or a date."""
        return {name: self.answers.choices(field) for name, field in self.answer_schema["properties"].items()}

    @cached_property
    def answers(self) -> Schema:
        return Schema(self.answer_schema)

    @property
    def field_names(self) -> list[str]:
        return list(self.answer_schema["properties"])

    def descriptions(self, name: str) -> list[str]:
        """What each value of a field means, in words. Empty for a number or a boolean that `labels` leaves out."""
        texts = []
        for value in self.choices[name]:
            words = value.replace("_", " ") if isinstance(value, str) else ""
            label = self.labels.get(name, {}).get(as_text(value), "").strip()
            texts.append(label if words.casefold() in label.casefold() else f"{words}: {label}".removesuffix(": "))
        return texts

    def require_map_shape(self) -> Reduce:
        if self.tools:
            raise Refusal("write_tools", "Map workers have no tools: each sees one item and answers. Remove “tools”.")
        if self.reduce is None or not self.reduce.model_fields_set:
            raise Refusal(
                "no_reduce", "The recipe has no reduce, so its answers would never be combined. Add “reduce”."
            )
        return self.reduce
