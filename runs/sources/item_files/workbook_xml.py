"""What the workbook reader does not tell, read from the workbook's XML."""

import re
import zipfile
from functools import lru_cache
from typing import IO
from xml.etree import ElementTree
from xml.parsers import expat

MAX_CELLS = 10_000_000
ZERO_PADDED = re.compile("00+")
MOST_DIGITS = 30
Padding = dict[tuple[int, int], int]  # By row and column, counted from zero: how many digits a cell shows.


class TooManyCells(Exception):
    """The reader allocates each sheet's whole rectangle, so one stray cell far from the rest can take gigabytes."""


def survey_sheets(book: zipfile.ZipFile) -> dict[str, Padding]:
    """By sheet, the cells whose format shows 7 as 007. Stops as soon as the sheets span too many cells."""
    digits, room, padding = _padded_styles(book), MAX_CELLS, {}
    for name, part in _sheet_parts(book).items():
        with book.open(part) as file:
            padding[name], spanned = _survey(file, digits, room)
        room -= spanned
    return padding


def _survey(file: IO[bytes], digits: dict[str, int], room: int) -> tuple[Padding, int]:
    """A row or a cell with no reference of its own follows the one before it."""
    padding: Padding = {}
    row = column = rows = columns = 0
    style = ""

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal row, column, rows, columns, style
        tag = tag.rpartition(":")[2]
        if tag == "c":
            style = attributes.get("s", "")
            if reference := attributes.get("r"):
                letters = reference.rstrip("0123456789")
                row, column = int(reference[len(letters) :]), _column_number(letters)
            else:
                column += 1
        elif tag in ("v", "is"):
            if row > rows or column > columns:
                rows, columns = max(row, rows), max(column, columns)
                if rows * columns > room:
                    raise TooManyCells
            if style in digits:
                padding[row - 1, column - 1] = digits[style]
        elif tag == "row":
            row, column = int(attributes.get("r", row + 1)), 0

    parser = expat.ParserCreate()
    parser.StartElementHandler = start
    parser.ParseFile(file)
    return padding, rows * columns


@lru_cache(20_000)
def _column_number(letters: str) -> int:
    """A is 1."""
    if not re.fullmatch("[A-Za-z]{1,3}", letters):
        raise ValueError("a cell's reference is not like B3")
    return sum((ord(letter) - ord("A") + 1) * 26**power for power, letter in enumerate(reversed(letters.upper())))


def _sheet_parts(book: zipfile.ZipFile) -> dict[str, str]:
    targets = {link.get("Id"): link.attrib["Target"] for link in _elements(book, "xl/_rels/workbook.xml.rels", "*")}
    spellings = {name.casefold().replace("\\", "/"): name for name in book.namelist()}
    parts = {}
    for sheet in _elements(book, "xl/workbook.xml", "{*}sheets/{*}sheet"):
        target = targets[next((value for key, value in sheet.items() if key.endswith("}id")), None)]
        parts[sheet.attrib["name"]] = spellings["xl/" + target.casefold().removeprefix("/").removeprefix("xl/")]
    return parts


def _padded_styles(book: zipfile.ZipFile) -> dict[str, int]:
    formats = {
        entry.get("numFmtId"): min(len(entry.get("formatCode", "")), MOST_DIGITS)
        for entry in _elements(book, "xl/styles.xml", "{*}numFmts/{*}numFmt")
        if ZERO_PADDED.fullmatch(entry.get("formatCode", ""))
    }
    styles = enumerate(_elements(book, "xl/styles.xml", "{*}cellXfs/{*}xf"))
    return {str(index): formats[style.get("numFmtId")] for index, style in styles if style.get("numFmtId") in formats}


def _elements(book: zipfile.ZipFile, part: str, path: str) -> list[ElementTree.Element]:
    return ElementTree.fromstring(book.read(part)).findall(path) if part in book.namelist() else []
