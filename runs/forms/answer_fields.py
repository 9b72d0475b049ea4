"""One field of a recipe's answer, as a person describes it and types its values."""

import re
from dataclasses import dataclass, field
from typing import Any, Self

from runs.refusal import BadInput
from runs.sources.datasets import as_text
from runs.sources.field_values import YES_OR_NO, FieldReader
from runs.sources.notations import read_sizes

KINDS = {
    "choice": "Choice",
    "integer": "Whole number",
    "number": "Number",
    "boolean": "Yes or no",
    "string": "Text",
    "date": "Date",
}
KEPT = "kept"  # A schema that these kinds cannot express. It stays as it was written.
WHOLE = re.compile(r"0|-?[1-9]\d{0,14}", re.ASCII)
MOST_LISTED = 150
LONGEST_SCALE = 10


def typed(value: Any) -> str:
    return ("yes" if value else "no") if isinstance(value, bool) else as_text(value)


@dataclass(frozen=True)
class AnswerField:
    name: str
    schema: dict[str, Any]
    labels: dict[str, str] = field(default_factory=dict)

    @classmethod
    def all_in(cls, recipe: dict[str, Any]) -> list[Self]:
        return [
            cls(name, schema if isinstance(schema, dict) else {}, recipe.get("labels", {}).get(name, {}))
            for name, schema in recipe.get("schema", {}).get("properties", {}).items()
        ]

    @classmethod
    def described(
        cls, name: str, kind: str, meaning: str, choices: str, minimum: float | None, maximum: float | None
    ) -> Self:
        """`choices` has a line for each, as `billing: money is wrong`."""
        schema: dict[str, Any] = {"type": "string", "format": "date"} if kind == "date" else {"type": kind}
        lines = (line.partition(": ") for line in choices.splitlines() if line.strip())
        described = {value.strip(): text.strip() for value, _, text in lines} if kind in ("choice", "boolean") else {}
        if kind == "choice":
            are_numbers = all(map(WHOLE.fullmatch, described))
            schema = {"enum": [int(value) if are_numbers else value for value in described]}
        elif kind == "boolean":
            described = {as_text(YES_OR_NO.get(value.casefold(), value)): text for value, text in described.items()}
        elif kind in ("integer", "number"):
            bounds = {"minimum": minimum, "maximum": maximum}
            schema |= {key: int(end) if end % 1 == 0 else end for key, end in bounds.items() if end is not None}
        schema |= {"description": meaning} if meaning else {}
        return cls(name, schema, {value: text for value, text in described.items() if text})

    def description(self) -> dict[str, Any]:
        """The arguments of `described` that give this field, or else the kind KEPT."""
        values = self.schema.get("enum") or [value for value in (True, False) if as_text(value) in self.labels]
        lines = (f"{typed(value)}: {self.labels.get(as_text(value), '')}".removesuffix(": ") for value in values)
        parts = {
            "name": self.name,
            "kind": self.kind,
            "meaning": self.schema.get("description", ""),
            "choices": "\n".join(lines),
            "minimum": self.schema.get("minimum"),
            "maximum": self.schema.get("maximum"),
        }
        essential = {key: part for key, part in self.schema.items() if key != "type" or self.kind != "choice"}
        same = self.kind in KINDS and self.described(**parts) == type(self)(self.name, essential, self.labels)
        return parts if same else {"name": self.name, "kind": KEPT}

    @property
    def kind(self) -> str:
        if "enum" in self.schema:
            return "choice"
        types = self.schema.get("type")
        kind = next((each for each in types if each != "null"), "") if isinstance(types, list) else types
        return "date" if self.schema.get("format") == "date" else kind if kind in KINDS else KEPT

    @property
    def options(self) -> list[str]:
        """Every value, if they are few enough to pick from."""
        values: Any = self.schema.get("enum", [True, False] if self.kind == "boolean" else [])
        low, high = self.schema.get("minimum"), self.schema.get("maximum")
        if self.kind == "integer" and isinstance(low, int) and isinstance(high, int) and high - low <= LONGEST_SCALE:
            values = range(low, high + 1)
        return list(map(typed, values)) if len(values) <= MOST_LISTED else []

    @property
    def listed_words(self) -> list[str]:
        return [value for value in self.schema.get("enum", []) if isinstance(value, str)]

    @property
    def lists_highest_first(self) -> bool:
        """True of a choice of words, unless they plainly rise, as low, medium and high do."""
        words = self.listed_words
        sizes = read_sizes(words).of_text
        known = [sizes[word] for word in words if word in sizes]
        return bool(words) and not (known and known[0] < known[-1])

    def read(self, text: str) -> Any:
        text = text.strip().replace("\r\n", "\n")
        if self.kind == KEPT:
            return text
        try:
            return FieldReader({"properties": {self.name: self.schema}}, self.name).read_choice(text)
        except ValueError as error:
            raise BadInput(f"The value does not fit “{self.name}”: {error}.") from None
