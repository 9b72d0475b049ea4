"""A workbook of one sheet, sent as it is made. Spreadsheet libraries give no byte until they have the last row."""

import re
import zipfile
from collections.abc import Iterator
from typing import Any

from runs.service.exports.sheet import ABSENT, Sheet
from runs.sources.datasets import as_text
from runs.sources.item_files.own_exports import SHEET_PART, continuation

MAX_CELL_UNITS = 32_767
MAX_EXACT_NUMBER = 10**15
NEEDS_ESCAPE = re.compile(r"[&<>\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")
ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", "\r": "&#13;"}

SCHEMAS = "http://schemas.openxmlformats.org"
MAIN = f'xmlns="{SCHEMAS}/spreadsheetml/2006/main"'
RELATIONS = f"{SCHEMAS}/officeDocument/2006/relationships"
TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml"
LINK = (
    f'<Relationships xmlns="{SCHEMAS}/package/2006/relationships">'
    f'<Relationship Id="rId1" Type="{RELATIONS}/{{}}" Target="{{}}"/></Relationships>'
)
PARTS = {
    "[Content_Types].xml": f'<Types xmlns="{SCHEMAS}/package/2006/content-types">'
    '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
    f'<Override PartName="/xl/workbook.xml" ContentType="{TYPE}.sheet.main+xml"/>'
    f'<Override PartName="/xl/worksheets/sheet1.xml" ContentType="{TYPE}.worksheet+xml"/></Types>',
    "_rels/.rels": LINK.format("officeDocument", "xl/workbook.xml"),
    "xl/_rels/workbook.xml.rels": LINK.format("worksheet", "worksheets/sheet1.xml"),
    "xl/workbook.xml": f'<workbook {MAIN} xmlns:r="{RELATIONS}">'
    '<sheets><sheet name="Results" sheetId="1" r:id="rId1"/></sheets></workbook>',
}
SHEET_START = (
    f'<worksheet {MAIN}><sheetViews><sheetView workbookViewId="0">'
    '<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/></sheetView></sheetViews>'
    '<sheetFormatPr defaultColWidth="20" defaultRowHeight="15"/><sheetData>'
)


class _Outbox(list[bytes]):
    """A file that only collects what is written to it."""

    def write(self, data: bytes) -> int:
        self.append(data)
        return len(data)

    def flush(self) -> None:
        pass

    def take(self) -> bytes:
        data = b"".join(self)
        self.clear()
        return data


def xlsx_chunks(sheet: Sheet) -> Iterator[bytes]:
    """Text that is too long for a cell goes on in the next column."""
    spans = [longest // (MAX_CELL_UNITS - 1) + 1 for longest in sheet.longest_cells()]
    header = [
        continuation(name, part) if part else name
        for name, span in zip(sheet.header, spans, strict=True)
        for part in range(span)
    ]
    outbox = _Outbox()
    with zipfile.ZipFile(outbox, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as book:  # type: ignore[call-overload]
        for name, xml in PARTS.items():
            book.writestr(name, xml)
        with book.open(SHEET_PART, "w") as part:
            part.write(f"{SHEET_START}<row>{''.join(map(_cell, header))}</row>".encode())
            for page in sheet.pages():
                part.write("".join(f"<row>{''.join(map(_cells, row, spans))}</row>" for row in page).encode())
                yield outbox.take()
            part.write(b"</sheetData></worksheet>")
    yield outbox.take()


def _cells(value: Any, span: int) -> str:
    if span == 1:
        return _cell(value)
    rest, cells = "" if value is ABSENT else as_text(value), []
    for _ in range(span):
        # Ignoring errors drops half a surrogate pair at the end, so the next cell starts with the whole of it.
        piece = rest[:MAX_CELL_UNITS].encode("utf-16-le")[: 2 * MAX_CELL_UNITS].decode("utf-16-le", "ignore")
        cells.append(_cell(piece))
        rest = rest[len(piece) :]
    return "".join(cells)


def _cell(value: Any) -> str:
    """Text is written as a string, which a spreadsheet never evaluates."""
    if value is None or value is ABSENT or value == "":
        return "<c/>"
    if type(value) in (int, float) and abs(value) < MAX_EXACT_NUMBER and float(f"{value:.15g}") == value:
        return f"<c><v>{value}</v></c>"
    text = as_text(value)
    keep_spaces = ' xml:space="preserve"' if text != text.strip() or "\n" in text else ""
    return f'<c t="inlineStr"><is><t{keep_spaces}>{NEEDS_ESCAPE.sub(_escaped, text)}</t></is></c>'


def _escaped(match: re.Match[str]) -> str:
    return ENTITIES.get(match[0]) or f"_x{ord(match[0]):04X}_"
