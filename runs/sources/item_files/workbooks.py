"""Excel workbooks. Every cell becomes text, so that a sheet gives the same items as its CSV."""

import datetime
import io
import zipfile
from collections.abc import Iterator
from itertools import islice
from typing import Any
from xml.etree import ElementTree

from runs.refusal import BadInput
from runs.sources.archives import DAMAGE, Archive
from runs.sources.item_files.own_exports import rejoin_long_cells
from runs.sources.item_files.rows import Reading, Row, Upload, check_size
from runs.sources.item_files.tables import Line, table_rows
from runs.sources.item_files.workbook_xml import Padding, spanned_cells, zero_padding

MAX_CELLS = 10_000_000


def workbook_rows(upload: Upload, reading: Reading) -> Iterator[Row]:
    """Reads the longest visible sheet, and any other with the same columns."""
    reading.unpacked_bytes += Archive(upload.name, upload.data).unpacked_bytes
    check_size(reading.unpacked_bytes, "The upload unpacks to at least")
    sheets = _sheets(upload)
    columns = {name: _columns(lines) for name, lines in sheets.items()}
    longest = max(sheets, key=lambda name: (bool(columns[name]), len(sheets[name])), default="")
    for name, lines in sheets.items():
        source = upload.name if len(sheets) == 1 else f"{upload.name}, sheet “{name}”"
        if columns[name] == columns[longest]:
            yield from rejoin_long_cells(table_rows(source, "row", lines, reading))
        else:
            reading.notes.append(f"{source} was left out: its columns differ from those of “{longest}”.")


def _columns(lines: list[Line]) -> list[list[str]]:
    return [list(row.fields) for row in islice(table_rows("The sheet", "row", lines, Reading()), 1)]


def _sheets(upload: Upload) -> dict[str, list[Line]]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(upload.data))
        parts = zipfile.ZipFile(io.BytesIO(upload.data))
        if (cells := spanned_cells(parts)) > MAX_CELLS:
            raise BadInput(
                f"{upload.name} spans {cells:,} cells, and the limit is {MAX_CELLS:,}. "
                "Delete stray cells far from the table, or save it as CSV."
            )
        padding = zero_padding(parts)
        sheets = {
            sheet.name: _lines(book.get_sheet_by_name(sheet.name, load_merged_cells=False), padding.get(sheet.name, {}))
            for sheet in book.sheets_metadata
            if sheet.visible == SheetVisibleEnum.Visible and sheet.typ == SheetTypeEnum.WorkSheet
        }
    except (CalamineError, ElementTree.ParseError, KeyError, *DAMAGE) as error:
        raise BadInput(f"{upload.name} cannot be read as an Excel workbook: {error}.") from None
    return {name: lines for name, lines in sheets.items() if lines}


def _lines(sheet: Any, padding: Padding) -> list[Line]:
    if sheet.start is None:
        return []
    top, left = sheet.start
    rows = sheet.to_python(preserve_errors=True)
    for (row, column), digits in padding.items():
        if isinstance(value := rows[row - top][column - left], int | float):
            rows[row - top][column - left] = _text(value).zfill(digits)
    for cells in rows:
        cells[:] = [cell if type(cell) is str else _text(cell) for cell in cells]
    return [Line(number, cells) for number, cells in enumerate(rows, top + 1)]


def _text(value: Any) -> str:
    match value:
        case bool():
            return str(value).upper()
        case float():
            # Excel keeps 15 digits; those after them are binary noise.
            return str(int(value)) if value.is_integer() and abs(value) < 1e21 else f"{value:.15g}"
        case int() | datetime.date() | datetime.time() | datetime.timedelta():
            return str(value)
    return value.value  # An error, such as #N/A.
