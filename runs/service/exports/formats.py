import codecs
import csv
import io
from collections.abc import Callable, Iterator
from itertools import chain
from typing import Any, NamedTuple

import orjson

from runs.service.exports.sheet import ABSENT, Sheet
from runs.service.exports.xlsx import xlsx_chunks
from runs.sources.datasets import as_text
from runs.sources.item_files.own_exports import defuse_formula


class Format(NamedTuple):
    title: str
    content_type: str
    write: Callable[[Sheet], Iterator[bytes]]


def _csv_chunks(sheet: Sheet) -> Iterator[bytes]:
    # Excel takes a file without this mark to be in the local code page.
    yield codecs.BOM_UTF8
    for page in chain([[sheet.header]], sheet.pages()):
        text = io.StringIO()
        # Every cell is quoted, or a spreadsheet that splits at semicolons could find a formula inside one.
        csv.writer(text, quoting=csv.QUOTE_ALL).writerows(map(_csv_cell, row) for row in page)
        yield text.getvalue().encode()


def _csv_cell(value: Any) -> str:
    return "" if value is ABSENT else defuse_formula(as_text(value))


def _json_lines_chunks(sheet: Sheet) -> Iterator[bytes]:
    for page in sheet.pages():
        rows = (
            {name: value for name, value in zip(sheet.header, row, strict=True) if value is not ABSENT} for row in page
        )
        yield b"".join(orjson.dumps(row) + b"\n" for row in rows)


FORMATS = {
    "xlsx": Format("Excel", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", xlsx_chunks),
    "csv": Format("CSV", "text/csv; charset=utf-8", _csv_chunks),
    "jsonl": Format("JSON Lines", "application/jsonl", _json_lines_chunks),
}
