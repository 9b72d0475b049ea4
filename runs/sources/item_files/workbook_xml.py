"""What the workbook reader does not tell, read from the workbook's XML."""

import re
import zipfile
from collections.abc import Iterator
from typing import Any
from xml.etree import ElementTree

ZERO_PADDED = re.compile("00+")
FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^<>]{0,100}?r="([A-Z]{1,3})(\d{1,7})"[^<>/]{0,100}><[^/]')
BLOCK_BYTES = 2**20
Padding = dict[tuple[int, int], int]


def spanned_cells(book: zipfile.ZipFile) -> int:
    """The reader allocates each sheet's whole rectangle, so one stray cell far from the rest can take gigabytes."""
    total = 0
    for name in book.namelist():
        rows = columns = 0
        with book.open(name) as file:
            tail = b""
            while name.endswith(".xml") and (block := file.read(BLOCK_BYTES)):
                if cells := FILLED_CELL.findall(tail + block):
                    letters, numbers = map(set, zip(*cells, strict=True))
                    rows = max(rows, *map(int, numbers))
                    columns = max(columns, *(_position(f"{each.decode()}1")[1] + 1 for each in letters))
                tail = block[-300:]
        total += rows * columns
    return total


def zero_padding(book: zipfile.ZipFile) -> dict[str, Padding]:
    """By sheet, the cells whose format shows 7 as 007."""

    def elements(part: str, path: str) -> list[ElementTree.Element]:
        return ElementTree.fromstring(book.read(part)).findall(path) if part in book.namelist() else []

    formats = {
        entry.get("numFmtId"): len(entry.get("formatCode", ""))
        for entry in elements("xl/styles.xml", "{*}numFmts/{*}numFmt")
        if ZERO_PADDED.fullmatch(entry.get("formatCode", ""))
    }
    styles = enumerate(elements("xl/styles.xml", "{*}cellXfs/{*}xf"))
    digits = {str(index): formats[style.get("numFmtId")] for index, style in styles if style.get("numFmtId") in formats}
    if not digits:
        return {}
    parts = {link.get("Id"): link.attrib["Target"] for link in elements("xl/_rels/workbook.xml.rels", "*")}
    padding = {}
    for sheet in elements("xl/workbook.xml", "{*}sheets/{*}sheet"):
        part = parts[next((value for key, value in sheet.items() if key.endswith("}id")), None)]
        with book.open(part[1:] if part.startswith("/") else f"xl/{part}") as file:
            padding[sheet.attrib["name"]] = dict(_padded_cells(file, digits))
    return padding


def _padded_cells(file: Any, digits: dict[str, int]) -> Iterator[tuple[tuple[int, int], int]]:
    for _, element in ElementTree.iterparse(file):
        if element.tag.endswith("}row"):
            for cell in element:
                if cell.get("s") in digits and cell.findtext("{*}v"):
                    yield _position(cell.attrib["r"]), min(digits[cell.attrib["s"]], 30)
            element.clear()


def _position(reference: str) -> tuple[int, int]:
    """“B3” is row 2 and column 1, counting from zero."""
    letters = reference.rstrip("0123456789")
    column = sum((ord(letter) - ord("A") + 1) * 26**power for power, letter in enumerate(reversed(letters)))
    return int(reference[len(letters) :]) - 1, column - 1
