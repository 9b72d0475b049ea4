"""What an export does to keep a spreadsheet safe and whole, and how an import undoes it.

Only a file with the export's own columns is restored, so that an apostrophe in any other file stays.
"""

import io
import re
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import suppress

from runs.sources.archives import BOUNDED_METHODS, DAMAGE, Archive
from runs.sources.item_files.rows import MAX_BYTES, RESULT_COLUMNS, Row, Upload, is_export

FORMULA = re.compile(r"'*(\s*[=+\-@＝＋－＠]|[\t\r\n])")
NEGATIVE_NUMBER = re.compile(r"-\d+(\.\d+)?", re.ASCII)
CONTINUED = re.compile(r"(.*) \(continued \d+\)", re.DOTALL)
SHEET_PART = "xl/worksheets/sheet1.xml"
ROOM_TO_GROW = 4
FIRST_LINE_BYTES = 16 * 2**20


def counted_bytes(upload: Upload) -> int:
    """What a file counts for against the limit. An export outgrows its items, so it has room."""
    if MAX_BYTES < upload.size <= ROOM_TO_GROW * MAX_BYTES and upload.name.lower().endswith((".csv", ".jsonl")):
        with upload.open() as file:
            if _names_results(file.readline(FIRST_LINE_BYTES)):
                return MAX_BYTES
    return upload.size


def counted_workbook_bytes(name: str, data: bytes) -> int:
    """The same for what a workbook unpacks to."""
    is_own = False
    with suppress(KeyError, RuntimeError, *DAMAGE):
        book = zipfile.ZipFile(io.BytesIO(data))
        if book.getinfo(SHEET_PART).compress_type in BOUNDED_METHODS:
            with book.open(SHEET_PART) as sheet:
                is_own = _names_results(sheet.read(FIRST_LINE_BYTES).partition(b"</row>")[0])
    size = Archive(name, data, MAX_BYTES * (ROOM_TO_GROW if is_own else 1)).unpacked_bytes
    return min(size, MAX_BYTES)


def _names_results(header: bytes) -> bool:
    return is_export([name for name in RESULT_COLUMNS if name.encode() in header])


def defuse_formula(text: str) -> str:
    return "'" + text if FORMULA.match(text) and not NEGATIVE_NUMBER.fullmatch(text) else text


def continuation(column: str, number: int) -> str:
    return f"{column} (continued {number})"


def restore_formulas(rows: Iterable[Row]) -> Iterator[Row]:
    for row in rows:
        if is_export(row.fields):
            row = Row(row.place, {_restored(name): _restored(text) for name, text in row.fields.items()})
        yield row


def rejoin_long_cells(rows: Iterable[Row]) -> Iterator[Row]:
    for row in rows:
        if is_export(row.fields):
            for name in [name for name in row.fields if name.endswith(")")]:
                if (part := CONTINUED.fullmatch(name)) and part[1] in row.fields:
                    row.fields[part[1]] += row.fields.pop(name)
        yield row


def _restored(text: str) -> str:
    return text[1:] if text.startswith("'") and FORMULA.match(text) else text
