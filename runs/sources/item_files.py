"""Turns a file into rows."""

import csv
import io
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any

import chardet
import orjson

from runs.refusal import BadInput

MAX_BYTES = 250 * 2**20
PASTED = "Pasted lines"
csv.field_size_limit(MAX_BYTES)


@dataclass(frozen=True)
class Upload:
    name: str
    data: bytes


@dataclass(frozen=True, slots=True)
class Row:
    place: str
    fields: dict[str, Any]


def check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise BadInput(f"The upload is {size / 2**20:,.0f} MB, and the limit is {MAX_BYTES // 2**20} MB.")


def read_rows(upload: Upload) -> Iterator[Row]:
    if upload.name == PASTED:
        return _lines(upload.data.decode())
    suffix = PurePath(upload.name).suffix.lower()
    if suffix not in READERS:
        raise BadInput(f"{upload.name}: Swarmweb reads {', '.join(READERS)} files.")
    try:
        text = upload.data.decode(chardet.detect(upload.data, max_bytes=MAX_BYTES)["encoding"] or "utf-8")
    except UnicodeDecodeError:
        raise BadInput(f"{upload.name} is not a text file.") from None
    return READERS[suffix](upload.name, text)


def _lines(text: str) -> Iterator[Row]:
    for number, line in enumerate(text.splitlines(), 1):
        if line.strip():
            yield Row(f"line {number}", {"text": line.strip()})


def _table(name: str, text: str) -> Iterator[Row]:
    first_line = text.lstrip().partition("\n")[0]
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=max(",;\t", key=first_line.count), strict=True)
    rows = (cells for cells in reader if any(cell.strip() for cell in cells))
    try:
        header = _distinct([cell.strip() for cell in next(rows, [])])
        for cells in rows:
            place = f"{name}, line {reader.line_num}"
            if any(cells[len(header) :]):
                raise BadInput(f"{place} has {len(cells)} cells, but the header has {len(header)}.")
            yield Row(place, dict(zip(header, cells + [""] * len(header), strict=False)))
    except csv.Error as error:
        raise BadInput(f"{name}, line {reader.line_num}: {error}.") from None


def _distinct(names: list[str]) -> list[str]:
    seen: Counter[str] = Counter()
    distinct = []
    for name in names:
        seen[name] += 1
        distinct.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return distinct


def _json_lines(name: str, text: str) -> Iterator[Row]:
    for number, line in enumerate(text.split("\n"), 1):
        if not line.strip():
            continue
        place = f"{name}, line {number}"
        try:
            fields = orjson.loads(line)
        except orjson.JSONDecodeError as error:
            raise BadInput(f"{place} is not JSON: {error.msg}.") from None
        if not isinstance(fields, dict):
            raise BadInput(f"{place} is not a JSON object.")
        yield Row(place, fields)


READERS = {".csv": _table, ".tsv": _table, ".jsonl": _json_lines, ".ndjson": _json_lines}
