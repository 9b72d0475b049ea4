"""Many rows in one statement. Through the ORM, building the SQL took longer than a whole model call."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from django.db.backends.utils import CursorWrapper
from django.db.models import Model

Row = dict[str, Any]
MAX_PARAMETERS = 20_000


def marks(count: int) -> str:
    return "(" + ",".join(["%s"] * count) + ")"


def insert_rows(cursor: CursorWrapper, model: type[Model], rows: Iterable[Row], on_conflict: str = "") -> None:
    """Rows map column names to values that are ready for the database."""
    for columns, values, parameters in _statements(rows):
        cursor.execute(
            f"INSERT INTO {model._meta.db_table} ({_names(columns)}) VALUES {values} {on_conflict}", parameters
        )


def update_rows(cursor: CursorWrapper, model: type[Model], keys: Sequence[str], rows: Iterable[Row]) -> None:
    """Each row holds its `keys` and only the columns that change."""
    table = model._meta.db_table
    match = " AND ".join(f'{table}."{key}" = new."{key}"' for key in keys)
    for columns, values, parameters in _statements(rows):
        changes = ", ".join(
            f'"{name}" = new."{name}"{_cast(cursor, model, name)}' for name in columns if name not in keys
        )
        cursor.execute(
            f"WITH new ({_names(columns)}) AS (VALUES {values}) UPDATE {table} SET {changes} FROM new WHERE {match}",
            parameters,
        )


def _statements(rows: Iterable[Row]) -> Iterator[tuple[tuple[str, ...], str, list[Any]]]:
    by_shape: dict[tuple[str, ...], list[Any]] = defaultdict(list)
    for row in rows:
        parameters = by_shape[columns := tuple(row)]
        parameters.extend(row.values())
        if len(parameters) >= MAX_PARAMETERS:
            yield _statement(columns, by_shape.pop(columns))
    for columns, parameters in by_shape.items():
        yield _statement(columns, parameters)


def _statement(columns: tuple[str, ...], parameters: list[Any]) -> tuple[tuple[str, ...], str, list[Any]]:
    return columns, ",".join([marks(len(columns))] * (len(parameters) // len(columns))), parameters


def _names(columns: Sequence[str]) -> str:
    return ", ".join(f'"{name}"' for name in columns)


def _cast(cursor: CursorWrapper, model: type[Model], column: str) -> str:
    """PostgreSQL takes a column of NULLs in VALUES to be text."""
    if cursor.db.vendor != "postgresql":
        return ""
    field = next(field for field in model._meta.fields if field.column == column)
    return f"::{field.db_type(cursor.db)}"
