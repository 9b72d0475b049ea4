"""How Swarmweb says no. Every interface shows the same code and the same sentence."""

from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

Parsed = TypeVar("Parsed", bound=BaseModel)


class Refusal(Exception):
    def __init__(self, code: str, detail: str) -> None:
        super().__init__(detail)
        self.code = code
        self.detail = detail


class BadInput(Refusal):
    def __init__(self, detail: str) -> None:
        super().__init__("bad_input", detail)


def describe_errors(errors: Iterable[Mapping[str, Any]]) -> str:
    """Pydantic's errors as one line, such as `reduce.top: Input should be greater than 0`."""
    problems = (
        (".".join(map(str, error["loc"])), error["msg"].removeprefix("Value error, ").rstrip(".")) for error in errors
    )
    return "; ".join(f"{place}: {message}" if place else message for place, message in problems) + "."


def parse(model: type[Parsed], data: object) -> Parsed:
    try:
        return model.model_validate(data)
    except ValidationError as error:
        raise BadInput(describe_errors(error.errors())) from None
