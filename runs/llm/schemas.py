"""Users' JSON schemas: whether a model can be given one, and whether a reply meets it."""

import re
from collections.abc import Iterator
from typing import Any

import jsonschema_rs
import orjson

from runs.llm.reply import Reply

MAX_DEPTH = 12
MAX_PROBLEMS = 5
FENCED = re.compile(r"\A```(?:json)?(.*)```\Z", re.DOTALL)
UNUSABLE_STOPS = {
    "max_tokens": "the reply was cut off at max_tokens",
    "refusal": "the model refused to answer",
    "model_context_window_exceeded": "the reply ran past the model's context window",
    "schema_enforcement_failed": "the provider could not hold the reply to the schema",
}


class InvalidReply(Exception):
    pass


def _flaw(error: jsonschema_rs.ValidationError | jsonschema_rs.ReferencingError) -> str:
    path = getattr(error, "instance_path", [])
    said = error.message
    if path[-1:] == ["type"] and "anyOf" in said:
        said = f"{said.partition(' is not valid')[0]} is not string, integer, number, boolean, array, object or null"
    return f"at {'.'.join(map(str, path))}, {said}" if path else said


class Schema:
    """A compiled schema. It fetches no remote reference, and its patterns run in linear time."""

    def __init__(self, schema: dict[str, Any]) -> None:
        self.schema = schema
        try:
            self._validator = jsonschema_rs.validator_for(
                schema, offline=True, validate_formats=True, pattern_options=jsonschema_rs.RegexOptions()
            )
        except (jsonschema_rs.ValidationError, jsonschema_rs.ReferencingError) as error:
            raise ValueError(f"not a valid JSON schema: {_flaw(error)}") from None

    def problems(self, value: Any) -> str:
        """Empty when the value is valid."""
        if self._validator.is_valid(value):
            return ""
        errors = list(self._validator.iter_errors(value))[:MAX_PROBLEMS]
        return "; ".join(
            f"{'.'.join(map(str, error.instance_path))}: {error.message[:300]}".removeprefix(": ") for error in errors
        )

    def read(self, reply: Reply) -> Any:
        if reply.stop_reason in UNUSABLE_STOPS:
            raise InvalidReply(UNUSABLE_STOPS[reply.stop_reason])
        try:
            value = orjson.loads(FENCED.sub(r"\1", reply.text.strip()))
        except orjson.JSONDecodeError:
            raise InvalidReply("the reply was not JSON") from None
        if self.problems(value):
            value = self._restore_enum_case(value, self.schema)
            if problems := self.problems(value):
                raise InvalidReply(problems)
        return value

    def choices(self, field: Any) -> list[Any]:
        """Every value of a field that lists its values, or is a boolean."""
        field = self._follow(field)
        return field.get("enum") or ([False, True] if field.get("type") == "boolean" else [])

    def is_numeric(self, field: Any) -> bool:
        return self._follow(field).get("type") in ("integer", "number", "boolean")

    def check_sendable(self) -> None:
        """Raises ValueError for what structured replies cannot express, before any call is paid for."""
        for problem in self._unsendable(self.schema, "the schema", 0):
            raise ValueError(problem)

    def _unsendable(self, node: Any, name: str, depth: int) -> Iterator[str]:
        if depth > MAX_DEPTH:
            yield f"the schema refers to itself or nests deeper than {MAX_DEPTH} levels"
            return
        node = self._follow(node)
        if not node.keys() & {"type", "enum", "const", "anyOf", "oneOf", "allOf", "$ref"}:
            yield f"{name} needs a type"
        if node.get("type") == "object" and not node.get("properties"):
            yield f"{name} is an object with no properties, which a model could only leave empty"
        parts = [(f"“{field}”", part) for field, part in node.get("properties", {}).items()]
        parts += [(name, part) for keyword in ("anyOf", "oneOf", "allOf") for part in node.get(keyword, ())]
        parts += [(f"each item of {name}", node["items"])] if "items" in node else []
        for part_name, part in parts:
            yield from self._unsendable(part, part_name, depth + 1)

    def _follow(self, node: Any) -> dict[str, Any]:
        if not isinstance(node, dict):
            return {}
        if "$ref" in node:
            return self.schema.get("$defs", {}).get(node["$ref"].removeprefix("#/$defs/"), self.schema)
        return node

    def _restore_enum_case(self, value: Any, node: Any) -> Any:
        """The provider may answer "Billing" where the schema says "billing"."""
        node = self._follow(node)
        if isinstance(value, dict):
            properties = node.get("properties", {})
            return {name: self._restore_enum_case(part, properties.get(name)) for name, part in value.items()}
        if isinstance(value, list):
            return [self._restore_enum_case(part, node.get("items")) for part in value]
        if isinstance(value, str) and value not in (choices := node.get("enum", ())):
            return next((c for c in choices if isinstance(c, str) and c.casefold() == value.casefold()), value)
        return value
