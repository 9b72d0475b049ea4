"""Many rows in one statement. Through the ORM, building the SQL took longer than a whole model call."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

import orjson
from django.db import connection
from django.db.backends.utils import CursorWrapper
from django.db.models import Aggregate, Model, QuerySet, TextField

Row = dict[str, Any]
MAX_VALUES = 20_000


def marks(count: int) -> str:
    return "(" + ",".join(["%s"] * count) + ")"


def insert_rows(cursor: CursorWrapper, model: type[Model], rows: Iterable[Row], on_conflict: str = "") -> None:
    """Rows map column names to values that are ready for the database."""
    table = model._meta.db_table
    for alike in _by_columns(rows):
        values, parameters = _as_table(cursor, table, alike)
        cursor.execute(f"INSERT INTO {table} ({_names(alike[0])}) {values} {on_conflict}", parameters)


def update_rows(cursor: CursorWrapper, model: type[Model], keys: Sequence[str], rows: Iterable[Row]) -> None:
    """Each row holds its `keys` and only the columns that change."""
    table = model._meta.db_table
    match = " AND ".join(f'{table}."{key}" = new."{key}"' for key in keys)
    for alike in _by_columns(rows):
        values, parameters = _as_table(cursor, table, alike)
        changes = ", ".join(f'"{name}" = new."{name}"' for name in alike[0] if name not in keys)
        cursor.execute(
            f"WITH new ({_names(alike[0])}) AS ({values}) UPDATE {table} SET {changes} FROM new WHERE {match}",
            parameters,
        )


def numbers_in(rows: QuerySet[Any], column: str) -> list[int]:
    """A whole column as one value. SQLite's driver gives up Python's lock at every row, and waits to get it back."""
    gather = "json_group_array(%(expressions)s)" if connection.vendor == "sqlite" else "json_agg(%(expressions)s)::text"
    numbers = rows.aggregate(all=Aggregate(column, template=gather, output_field=TextField()))["all"]
    return orjson.loads(numbers or "[]")


def _by_columns(rows: Iterable[Row]) -> Iterator[list[Row]]:
    groups: dict[tuple[str, ...], list[Row]] = defaultdict(list)
    for row in rows:
        alike = groups[columns := tuple(row)]
        alike.append(row)
        if len(alike) * len(columns) >= MAX_VALUES:
            yield groups.pop(columns)
    yield from groups.values()


def _as_table(cursor: CursorWrapper, table: str, rows: list[Row]) -> tuple[str, list[Any]]:
    """PostgreSQL gets the rows as one parameter, because its driver works slowly through every `%s`."""
    if cursor.db.vendor == "sqlite":
        values = ",".join([marks(len(rows[0]))] * len(rows))
        return f"VALUES {values}", list(chain.from_iterable(map(dict.values, rows)))
    # The limit tells the planner how few rows to expect.
    select = f"SELECT {_names(rows[0])} FROM json_populate_recordset(NULL::{table}, %s) LIMIT {len(rows)}"
    return select, [orjson.dumps(rows, default=_as_bytea).decode()]


def _as_bytea(data: bytes) -> str:
    return f"\\x{data.hex()}"


def _names(columns: Iterable[str]) -> str:
    return ", ".join(f'"{name}"' for name in columns)
