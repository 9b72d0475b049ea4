from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TypeVar

from django.db import connection
from django.db.models import Model

from runs.models.bulk import Row, insert_rows

T = TypeVar("T")
CHUNK = 2000


def chunks(values: Iterable[T]) -> Iterator[list[T]]:
    rest = iter(values)
    while chunk := list(islice(rest, CHUNK)):
        yield chunk


def insert_in_chunks(model: type[Model], rows: Iterable[Row]) -> None:
    """Each chunk commits alone, so that no worker waits long for the database. Rows that exist already stay."""
    with connection.cursor() as cursor:
        for chunk in chunks(rows):
            insert_rows(cursor, model, chunk, "ON CONFLICT DO NOTHING")
