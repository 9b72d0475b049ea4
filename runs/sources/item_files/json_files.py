"""JSON and JSON Lines. A nested object becomes columns with dotted names; a list stays one value."""

import json
import re
from collections.abc import Iterator
from decimal import Decimal
from itertools import chain
from typing import Any

from runs.refusal import BadInput
from runs.sources.columns import certain_id_column, is_familiar
from runs.sources.documents import decode_text, open_text
from runs.sources.item_files.json_tables import from_columns, keyed_records
from runs.sources.item_files.rows import Reading, Row, Upload, distinct

MAX_DEPTH = 50
MAX_WRAPPERS = 4
LIST_NAMES = ("tickets", "issues", "items", "results", "records", "rows", "data", "values", "value", "nodes", "hits")
NOT_SPACE = re.compile(r"[^\s\ufeff]")


def json_rows(upload: Upload, reading: Reading) -> Iterator[Row]:
    """A file may hold several documents end to end, as paged downloads do."""
    documents = list(_documents(upload.name, decode_text(upload.name, upload.data)))
    records = (record for document in documents for record in _records(upload.name, document, reading))
    for number, record in enumerate(records, 1):
        yield from _row(f"{upload.name}, item {number}", record, reading)


def json_lines_rows(upload: Upload, reading: Reading) -> Iterator[Row]:
    with upload.open() as file:
        if file.read(100).lstrip().startswith(b"["):
            yield from json_rows(upload, reading)
            return
        for number, line in enumerate(open_text(upload.name, file), 1):
            for record in _documents(upload.name, line, number):
                yield from _row(f"{upload.name}, line {number}", record, reading)


def _documents(name: str, text: str, line: int | None = None) -> Iterator[Any]:
    end = 0
    try:
        while start := NOT_SPACE.search(text, end):
            document, end = DECODER.raw_decode(text, start.start())
            yield document
    except json.JSONDecodeError as error:
        raise BadInput(f"{name}, line {line or error.lineno} is not JSON: {error.msg}.") from None
    except RecursionError:
        raise BadInput(f"{name} is nested more than {MAX_DEPTH} levels deep.") from None


def _records(name: str, document: Any, reading: Reading) -> list[Any]:
    if isinstance(document, list):
        is_list_of_pages = all(
            isinstance(page, list) and all(isinstance(each, dict) for each in page) for page in document
        )
        return list(chain.from_iterable(document)) if is_list_of_pages else document
    if not isinstance(document, dict):
        return [document]
    lists = dict(_lists_in(document))
    named = [path for path in lists if path.rpartition(".")[2].casefold() in LIST_NAMES]
    if not named and list(lists) != list(document) and (records := from_columns(document)):
        return records
    if not named and (keyed := keyed_records(document)):
        reading.notes.append(f"{name} has no list, so each of its objects is an item, with its name as “key”.")
        return [_keeping_repeats([("key", key), *record.items()]) for key, record in keyed.items()]
    is_an_item = bool(certain_id_column(document))
    if not lists or (is_an_item and not named):
        return [document]
    chosen = named or [path for path in lists if lists[path]] or list(lists)[:1]
    if len(chosen) > 1:
        raise BadInput(f"{name} holds several lists ({', '.join(chosen[:10])}). Keep only the one with the items.")
    others = [path for path in lists if lists[path] and path not in chosen]
    others += [key for key in document if is_familiar(key) and document[key] and key not in lists]
    if others:
        reading.notes.append(f"{name}: the items are the list “{chosen[0]}”. Left out: {', '.join(others[:10])}.")
    return lists[chosen[0]]


def _lists_in(wrapper: dict[str, Any], prefix: str = "", depth: int = 1) -> Iterator[tuple[str, list[Any]]]:
    for key, value in wrapper.items():
        if isinstance(value, dict) and depth < MAX_WRAPPERS:
            yield from _lists_in(value, f"{prefix}{key}.", depth + 1)
        elif isinstance(value, list) and (
            key.casefold() in LIST_NAMES or len(wrapper) == 1 or (value and isinstance(value[0], dict))
        ):
            yield prefix + key, value


def _row(place: str, record: Any, reading: Reading) -> Iterator[Row]:
    if isinstance(record, str):
        yield Row(place, {"text": record})
    elif isinstance(record, dict):
        yield Row(place, _keeping_repeats(list(_flattened(place, record))))
    else:
        reading.problem(f"{place} is not a JSON object.")


def _flattened(place: str, record: dict[str, Any], prefix: str = "", depth: int = 1) -> Iterator[tuple[str, Any]]:
    if depth > MAX_DEPTH:
        raise BadInput(f"{place} is nested more than {MAX_DEPTH} levels deep.")
    for key, value in record.items():
        if isinstance(value, dict) and value:
            yield from _flattened(place, value, f"{prefix}{key.strip()}.", depth + 1)
        else:
            yield prefix + key.strip(), value


def _keeping_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = dict(pairs)
    if len(fields) == len(pairs):
        return fields
    return dict(zip(distinct(name for name, _ in pairs), (value for _, value in pairs), strict=True))


# A number that 64 bits would change stays as it was written.
def _whole_number(text: str) -> int | str:
    return int(text) if len(text) <= 20 and abs(int(text)) < 2**63 else text


def _fraction(text: str) -> float | str:
    return float(text) if len(text) <= 25 and Decimal(repr(float(text))) == Decimal(text) else text


DECODER = json.JSONDecoder(
    object_pairs_hook=_keeping_repeats, parse_int=_whole_number, parse_float=_fraction, parse_constant=str, strict=False
)
