"""Excel workbooks. Every cell becomes text, so that a sheet gives the same items as its CSV."""

import datetime
import io
import zipfile
from collections.abc import Iterator
from itertools import islice
from typing import Any
from xml.etree import ElementTree
from xml.parsers.expat import ExpatError

from runs.refusal import BadInput
from runs.sources.archives import DAMAGE
from runs.sources.item_files.own_exports import counted_workbook_bytes, rejoin_long_cells
from runs.sources.item_files.rows import Reading, Row, Upload, check_size
from runs.sources.item_files.tables import Line, table_rows
from runs.sources.item_files.workbook_xml import MAX_CELLS, Padding, TooManyCells, survey_sheets


def workbook_rows(upload: Upload, reading: Reading) -> Iterator[Row]:
    """Reads the longest visible sheet, and any other with the same columns."""
    data = upload.data
    reading.unpacked_bytes += counted_workbook_bytes(upload.name, data)
    check_size(reading.unpacked_bytes, "The upload unpacks to at least")
    sheets = _sheets(upload.name, data)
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


def _sheets(file_name: str, data: bytes) -> dict[str, list[Line]]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        padding = survey_sheets(zipfile.ZipFile(io.BytesIO(data)))
        sheets = {
            sheet.name: _lines(book.get_sheet_by_name(sheet.name, load_merged_cells=False), padding[sheet.name])
            for sheet in book.sheets_metadata
            if sheet.visible == SheetVisibleEnum.Visible and sheet.typ == SheetTypeEnum.WorkSheet
        }
    except TooManyCells:
        raise BadInput(
            f"{file_name} spans more than {MAX_CELLS:,} cells, which is the limit. "
            "Delete stray cells far from the table, or use CSV."
        ) from None
    except (CalamineError, ElementTree.ParseError, ExpatError, KeyError, *DAMAGE) as error:
        raise BadInput(f"{file_name} cannot be read as an Excel workbook: {error}.") from None
    return {name: lines for name, lines in sheets.items() if lines}


def _lines(sheet: Any, padding: Padding) -> list[Line]:
    if sheet.start is None:
        return []
    top, left = sheet.start
    rows = sheet.to_python(preserve_errors=True)
    for (row, column), digits in padding.items():
        is_inside = 0 <= row - top < len(rows) and 0 <= column - left < len(rows[0])
        if is_inside and isinstance(value := rows[row - top][column - left], int | float):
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
