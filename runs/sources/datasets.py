"""Stores rows as a dataset of items, each with an id of its own."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

from django.contrib.auth.models import User
from django.db import connection

from runs.models import Caps, Dataset, Item
from runs.models.bulk import insert_rows
from runs.models.fields import to_json
from runs.refusal import BadInput
from runs.sources.item_files import Row, Upload, check_size, read_rows

ID_COLUMNS = ("id", "item_id", "ticket_id", "ticket id", "issue key", "key", "number")
MAX_ID_LENGTH = 300
CHUNK = 2000


def as_text(value: Any) -> str:
    if value is None:
        return ""
    return value if isinstance(value, str) else to_json(value)


def find_column(name: str, columns: Iterable[str]) -> str | None:
    """The column that a person means by this name, whatever its case and outer spaces."""
    matches = [column for column in columns if column.strip().casefold() == name.strip().casefold()]
    return name if name in matches else next(iter(matches), None)


def import_dataset(owner: User, uploads: list[Upload]) -> Dataset:
    check_size(sum(len(upload.data) for upload in uploads))
    dataset = Dataset.objects.create(owner=owner, name=", ".join(upload.name for upload in uploads)[:200])
    try:
        items = _items(dataset, chain.from_iterable(map(read_rows, uploads)))
        # Chunks commit one by one, so that a large import never keeps a worker from its heartbeat.
        with connection.cursor() as cursor:
            while chunk := list(islice(items, CHUNK)):
                insert_rows(cursor, Item, chunk)
        if not dataset.count:
            raise BadInput(f"{dataset.name} has no items.")
    except BaseException:
        dataset.delete()
        raise
    dataset.columns = list(dataset.column_bytes)
    dataset.save()
    return dataset


def _items(dataset: Dataset, rows: Iterable[Row]) -> Iterator[dict[str, Any]]:
    most = Caps.current().max_items
    places: dict[str, str] = {}
    for position, row in enumerate(rows):
        if position == most:
            raise BadInput(f"{dataset.name} has more than {most:,} items, which is the max_items cap.")
        if position == 0:
            dataset.id_column = next(filter(None, (find_column(name, row.fields) for name in ID_COLUMNS)), "")
        item_id = _item_id(row, dataset.id_column) if dataset.id_column else str(position + 1)
        if item_id in places:
            raise BadInput(f"{row.place} has the id “{item_id}”, and so has {places[item_id]}. Ids must differ.")
        places[item_id] = row.place
        for column, value in row.fields.items():
            size = len(to_json(as_text(value)).encode())
            total, largest = dataset.column_bytes.get(column, (0, 0))
            dataset.column_bytes[column] = (total + size, max(largest, size))
        dataset.count = position + 1
        yield {"dataset_id": dataset.id, "position": position, "item_id": item_id, "fields": to_json(row.fields)}


def _item_id(row: Row, column: str) -> str:
    item_id = as_text(row.fields.get(column)).strip()
    if not item_id:
        raise BadInput(f"{row.place} has nothing in its “{column}” column.")
    if len(item_id) > MAX_ID_LENGTH or "\0" in item_id:
        raise BadInput(f"{row.place}: an id is text of at most {MAX_ID_LENGTH} characters.")
    return item_id
