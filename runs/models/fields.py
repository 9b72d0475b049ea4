import secrets
from typing import Any

import orjson
from django import forms
from django.db import models

ID_ALPHABET = "23456789abcdefghjkmnpqrstuvwxyz"


def new_id() -> str:
    return "".join(secrets.choice(ID_ALPHABET) for _ in range(10))


def to_json(value: Any) -> str:
    return orjson.dumps(value).decode()


def counter() -> models.BigIntegerField:
    """Zero by the database's own default, so that the engine's bulk inserts can leave it out."""
    return models.BigIntegerField(default=0, db_default=0)


class JSONText(models.Field):
    """JSON kept as written. PostgreSQL's jsonb reorders keys and rejects NUL, and a replay needs the same bytes."""

    def get_internal_type(self) -> str:
        return "TextField"

    def from_db_value(self, value: str | None, *_: Any) -> Any:
        return None if value is None else orjson.loads(value)

    def get_prep_value(self, value: Any) -> str | None:
        return None if value is None else to_json(value)

    def value_to_string(self, obj: models.Model) -> Any:
        return self.value_from_object(obj)

    def formfield(self, *args: Any, **kwargs: Any) -> Any:
        return super().formfield(**{"form_class": forms.JSONField, **kwargs})


class PathId(models.CharField):
    """Text compared byte by byte on every database, so that a subtree is one range of an index."""

    def db_parameters(self, connection: Any) -> Any:
        return {**super().db_parameters(connection), "collation": "C" if connection.vendor == "postgresql" else None}
