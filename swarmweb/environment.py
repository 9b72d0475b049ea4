"""Reads the SWARMWEB_ variables. A wrong value stops the command, and is named by its variable."""

from typing import Any

import environ
from django.core.exceptions import ImproperlyConfigured
from pydantic import TypeAdapter, ValidationError

from runs.refusal import describe_errors


class Environment(environ.Env):
    def __init__(self) -> None:
        super().__init__()
        self.prefix = "SWARMWEB_"

    def checked(self, name: str, kind: Any, default: Any) -> Any:
        if not (text := self.str(name, "").strip().lower()):
            return default
        try:
            return TypeAdapter(kind).validate_python(text)
        except ValidationError as error:
            raise ImproperlyConfigured(f"{self.prefix}{name} is “{text}”. {describe_errors(error.errors())}") from None

    def address(self, name: str, *schemes: str) -> str:
        """The message leaves the value out, since an address can hold a password."""
        if (text := self.str(name, "").strip()) and not text.startswith(schemes):
            raise ImproperlyConfigured(f"{self.prefix}{name} must begin with one of: {', '.join(schemes)}")
        return text
