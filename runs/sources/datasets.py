"""Stores rows as a dataset of items, each with an id of its own."""

import hashlib
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain, islice
from typing import Any

import orjson
from django.contrib.auth.models import User
from django.db import connection

from runs.models import Caps, Dataset, Item
from runs.models.access import visible_datasets
from runs.models.bulk import insert_rows
from runs.models.fields import to_json
from runs.models.people import source_key
from runs.refusal import BadInput
from runs.sources.columns import certain_id_column, possible_id_column, propose_text_columns
from runs.sources.item_files import Reading, Row, Upload, read_rows
from runs.sources.item_files.rows import check_width

MAX_ID_LENGTH = 300
MAX_NOTES = 20
CHUNK_ROWS = 2000
CHUNK_BYTES = 4 * 2**20
NUMBERED = ""  # As an id column: the items are numbered from 1.
OnProgress = Callable[[int], None] | None


class BadIds(BadInput):
    """The rows can be read, but the id column does not tell them apart."""


def as_text(value: Any) -> str:
    if value is None:
        return ""
    return value if isinstance(value, str) else to_json(value)


def find_column(name: str, columns: Iterable[str]) -> str | None:
    """The column that a person means by this name, whatever its case and outer spaces."""
    matches = [column for column in columns if _folded(column) == _folded(name)]
    return name if name in matches else next(iter(matches), None)


def content_key(fields: Mapping[str, Any], columns: Iterable[str]) -> str:
    """The same for two items that read the same in these columns, whatever their ids and spacing."""
    values = (as_text(fields.get(find_column(column, fields) or "")) for column in columns)
    return hashlib.blake2b(to_json([value.split() for value in values]).encode(), digest_size=16).hexdigest()


def find_dataset(user: User, dataset_id: str) -> Dataset:
    if dataset := visible_datasets(user).filter(id=dataset_id).first():
        return dataset
    raise BadInput(f"There is no dataset “{dataset_id}”.")


def text_columns(dataset: Dataset) -> list[str]:
    columns = [column for column in dataset.columns if column != dataset.id_column] or dataset.columns
    return propose_text_columns({column: dataset.column_bytes[column][0] / dataset.count for column in columns})


def sources_of(dataset: Dataset) -> list[str]:
    return [source_key(dataset), *dataset.origins.values_list("source", flat=True)]


def import_dataset(
    owner: User, uploads: list[Upload], id_column: str | None = None, on_progress: OnProgress = None
) -> Dataset:
    """Without `id_column`, the id column is found by its name."""
    name = uploads[0].name if uploads else "The upload"
    if len(uploads) > 1:
        name = f"{name[:150]} and {len(uploads) - 1:,} more"
    reading = Reading()
    rows = chain.from_iterable(read_rows(upload, reading) for upload in uploads)
    return store_rows(Dataset(owner=owner, name=name), rows, id_column, reading, on_progress)


def store_rows(
    dataset: Dataset,
    rows: Iterable[Row],
    id_column: str | None = None,
    reading: Reading | None = None,
    on_progress: OnProgress = None,
) -> Dataset:
    """Fills a new dataset, or refuses and leaves nothing."""
    reading = reading or Reading()
    dataset.name = dataset.name[:200]
    dataset.save()
    try:
        rows = _spelt_alike(rows)
        first_rows = list(islice(rows, CHUNK_ROWS))
        dataset.id_column = _id_column(first_rows, id_column)
        # Chunks commit one by one, so that a large import never keeps a worker from its heartbeat.
        with connection.cursor() as cursor:
            for chunk in _chunks(_items(dataset, chain(first_rows, rows), reading)):
                insert_rows(cursor, Item, chunk)
                if on_progress:
                    on_progress(dataset.count)
        if not dataset.count:
            raise BadInput(f"{dataset.name} has no items. A table needs a header and at least one row below it.")
    except BaseException:
        dataset.delete()
        raise
    dataset.columns = list(dataset.column_bytes)
    dataset.notes = list(dict.fromkeys(reading.notes))[:MAX_NOTES]
    dataset.save()
    return dataset


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).strip().casefold()


def _spelt_alike(rows: Iterable[Row]) -> Iterator[Row]:
    """“ID” in one file and “id” in the next are one column."""
    spellings: dict[str, str] = {}
    known: set[str] = set()
    for row in rows:
        if not known.issuperset(row.fields):
            fields = {}
            for name, value in row.fields.items():
                usual = spellings.setdefault(_folded(name), name)
                fields[name if usual in row.fields or usual in fields else usual] = value
            known.update(fields)
            check_width(f"With {row.place}, the upload", known)
            row = Row(row.place, fields)
        yield row


def _id_column(rows: list[Row], wanted: str | None) -> str:
    if not rows or wanted == NUMBERED:
        return NUMBERED
    columns = list(rows[0].fields)
    if wanted is not None:
        if (column := find_column(wanted, columns)) is None:
            raise BadInput(f"The id column “{wanted}” is not one of: {', '.join(columns[:40])}.")
        return column
    if column := certain_id_column(columns):
        return column
    column = possible_id_column(columns)
    ids = {as_text(row.fields.get(column)).strip() for row in rows} - {""}
    return column if len(ids) == len(rows) else NUMBERED


def _items(dataset: Dataset, rows: Iterable[Row], reading: Reading) -> Iterator[dict[str, Any]]:
    most = Caps.current().max_items
    ids = _Ids(dataset.id_column)
    for position, row in enumerate(rows):
        if position == most:
            raise BadInput(f"{dataset.name} has more than {most:,} items, which is the max_items cap.")
        try:
            fields = to_json(row.fields)
        except orjson.JSONEncodeError as error:
            reading.problem(f"{row.place} cannot be stored: {error}.")
            continue
        if (item_id := ids.claim(row) if dataset.id_column else str(position + 1)) is None:
            continue
        _measure(row, dataset.column_bytes)
        dataset.count = position + 1
        yield {"dataset_id": dataset.id, "position": position, "item_id": item_id, "fields": fields}
    reading.refuse_problems()
    ids.refuse_faults()


def _measure(row: Row, column_bytes: dict[str, list[int]]) -> None:
    for column, value in row.fields.items():
        size = len(orjson.dumps(value if type(value) is str else as_text(value)))
        sizes = column_bytes.get(column) or column_bytes.setdefault(column, [0, 0])
        sizes[0] += size
        if size > sizes[1]:
            sizes[1] = size


def _chunks(items: Iterable[dict[str, Any]]) -> Iterator[list[dict[str, Any]]]:
    chunk, size = [], 0
    for item in items:
        chunk.append(item)
        size += len(item["fields"])
        if len(chunk) == CHUNK_ROWS or size > CHUNK_BYTES:
            yield chunk
            chunk, size = [], 0
    yield chunk


class _Ids:
    LISTED = 10

    def __init__(self, column: str) -> None:
        self.column = column
        self.places: dict[str, str] = {}
        self.faults: list[str] = []

    def claim(self, row: Row) -> str | None:
        item_id = as_text(row.fields.get(self.column)).strip()
        if not item_id:
            self.faults.append(f"{row.place} has nothing in its “{self.column}” column.")
        elif len(item_id) > MAX_ID_LENGTH or "\0" in item_id:
            self.faults.append(f"{row.place}: an id is text of at most {MAX_ID_LENGTH} characters.")
        elif item_id in self.places:
            self.faults.append(f"{row.place} has the id “{item_id}”, and so has {self.places[item_id]}.")
        else:
            self.places[item_id] = row.place
            return item_id
        if len(self.faults) == self.LISTED:
            self.refuse_faults("There may be more. ")
        return None

    def refuse_faults(self, more: str = "") -> None:
        if self.faults:
            raise BadIds(f"{' '.join(self.faults)} {more}Correct the ids, or choose another id column.")
