"""A label, an example or a correction as it was typed or saved in a table, read as its field's type."""

import re
from contextlib import suppress
from typing import Any

import orjson

from runs.llm.schemas import Schema
from runs.refusal import BadInput
from runs.sources.datasets import as_text

YES_OR_NO = {"true": True, "yes": True, "y": True, "1": True, "false": False, "no": False, "n": False, "0": False}
WHOLE = re.compile(r"[-+]?\d{1,18}(\.0*)?", re.ASCII)
NUMBER = re.compile(r"[-+]?(\d{1,18}\.?\d*|\.\d+)(e[-+]?\d{1,2})?", re.ASCII | re.IGNORECASE)


class FieldReader:
    def __init__(self, schema: dict[str, Any], name: str) -> None:
        field = schema["properties"][name]
        self._field = field if isinstance(field, dict) else {}
        self._schema = Schema({"$defs": schema.get("$defs", {}), **self._field})
        self.choices = self._schema.choices(self._field)
        spelt = {as_text(choice): choice for choice in self.choices}
        self._by_text = {text.casefold(): choice for text, choice in spelt.items()} | spelt

    @property
    def offered(self) -> list[Any]:
        """What to pick from: the field's choices, or a short range of whole numbers."""
        low, high = self._field.get("minimum"), self._field.get("maximum")
        if self._field.get("type") == "integer" and type(low) is type(high) is int and high - low < 20:
            return self.choices or list(range(low, high + 1))
        return self.choices

    def problems(self, value: Any) -> str:
        return self._schema.problems(value)

    def read(self, value: Any) -> Any:
        """Raises ValueError if the value is not of the field's type. It may still be out of the field's range."""
        return self._read(value, self._field)

    def read_choice(self, value: Any) -> Any:
        """The same, but a field that lists its values takes no other."""
        if not self.choices:
            return self.read(value)
        with suppress(ValueError):
            if (found := self.read(value)) in self.choices:
                return found
        raise ValueError(f"“{as_text(value)[:60]}” is not one of: {', '.join(map(as_text, self.choices[:20]))}")

    def _read(self, value: Any, field: dict[str, Any]) -> Any:
        kinds = field.get("type", [])
        if isinstance(value, list):
            return [self._read(part, field.get("items", {})) for part in value]
        text = as_text(value).strip()
        if field is self._field and (key := text if text in self._by_text else text.casefold()) in self._by_text:
            return self._by_text[key]
        if "array" in kinds:
            parts = (
                orjson.loads(text)
                if text.startswith("[")
                else re.split(r"[;\n]" if re.search(r"[;\n]", text) else ",", text)
            )
            return self._read([part for part in parts if as_text(part).strip()], field)
        if "object" in kinds:
            return orjson.loads(text)
        if ("boolean" in kinds or "true" in self._by_text) and text.casefold() in YES_OR_NO:
            return YES_OR_NO[text.casefold()]
        numeric = "integer" in kinds or "number" in kinds or any(type(choice) is int for choice in self.choices)
        if numeric and WHOLE.fullmatch(text):
            return int(text.partition(".")[0])
        if "number" in kinds and NUMBER.fullmatch(text):
            return float(text)
        if kinds and "string" not in kinds:
            wanted = {"boolean": "yes or no", "integer": "a whole number"}.get(
                str(kinds), "a number, written like 1234.5"
            )
            raise ValueError(f"“{text[:60]}” is not {wanted}")
        if not kinds and not self.choices and self.problems(value):  # Such as anyOf a number and null.
            with suppress(orjson.JSONDecodeError):
                return orjson.loads(text)
        return text if kinds or isinstance(value, str) else value


def read_fields(readers: dict[str, FieldReader], values: dict[str, Any], place: str) -> dict[str, Any]:
    """An empty value is left out."""
    fields = {}
    for name, value in values.items():
        try:
            if as_text(value).strip():
                fields[name] = readers[name].read(value)
        except ValueError as error:
            raise BadInput(f"{place}, {name}: {error}.") from None
    return fields
