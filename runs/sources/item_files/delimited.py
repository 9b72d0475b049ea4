"""CSV and TSV."""

import csv
import io
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import TextIO

from runs.refusal import BadInput
from runs.sources.columns import is_familiar
from runs.sources.documents import open_text
from runs.sources.item_files.own_exports import restore_formulas
from runs.sources.item_files.rows import MAX_BYTES, Reading, Row, Upload
from runs.sources.item_files.tables import SAMPLE_LINES, Line, filled_lines, header_index, table_rows

SEPARATORS = ",;\t|"
NO_SEPARATOR = "\x1f"
SEP_LINE = re.compile(r'"?sep=(.)"?[,;\t]*\s*', re.IGNORECASE)
SAMPLE_CHARACTERS = 500_000
csv.field_size_limit(MAX_BYTES)


def delimited_rows(upload: Upload, reading: Reading) -> Iterator[Row]:
    with upload.open() as file:
        yield from _rows(upload.name, open_text(upload.name, file), reading)


def _rows(name: str, file: TextIO, reading: Reading) -> Iterator[Row]:
    head = file.readlines(SAMPLE_CHARACTERS)
    if head and (declared := SEP_LINE.fullmatch(head[0])):
        separator, head[0] = declared[1], "\n"
    else:
        separator = max(SEPARATORS + NO_SEPARATOR, key=lambda candidate: _fit(_sample(head, candidate)))
    is_unquoted = separator == "\t" and _quotes_nothing(file)
    file.seek(0)
    if is_unquoted:
        lines: Iterator[Line] = (Line(n, line.rstrip("\r\n").split("\t")) for n, line in enumerate(file, 1))
    else:
        text = chain(head[:1], islice(file, 1, None))
        lines = _lines(name, text, separator, _is_spaced(_sample(head, separator)))
    return restore_formulas(table_rows(name, "line", lines, reading))


def _lines(name: str, text: Iterable[str], separator: str, spaced: bool, strict: bool = True) -> Iterator[Line]:
    reader = csv.reader(text, delimiter=separator, skipinitialspace=spaced, strict=strict)
    start = 1
    try:
        for cells in reader:
            yield Line(start, cells)
            start = reader.line_num + 1
    except csv.Error:
        raise BadInput(
            f"{name}, line {start}: a cell starts with a quotation mark but does not end with one. "
            "Close it, and double each quotation mark inside it."
        ) from None


def _quotes_nothing(file: TextIO) -> bool:
    """As databases write TSV: every line is a whole row, and its quotation marks do not parse as quoting."""
    file.seek(0)
    tabs = (line.count("\t") for line in file if line.strip())
    if not (first := next(tabs, 0)) or any(count != first for count in tabs):
        return False
    file.seek(0)
    try:
        deque(csv.reader(file, delimiter="\t", strict=True), maxlen=0)
    except csv.Error:
        return True
    return False


def _sample(head: list[str], separator: str) -> list[Line]:
    lines = _lines("", io.StringIO("".join(head), newline=""), separator, spaced=False, strict=False)
    return list(islice(filled_lines(lines), SAMPLE_LINES))


def _fit(sample: list[Line]) -> tuple[float, ...]:
    """The right separator splits the header, and splits the lines below it alike."""
    if not sample:
        return ()
    header, *body = sample[header_index(sample) :]
    width = len(header.cells)
    widths = Counter(len(line.cells) for line in body)
    alike = widths[width] / len(body) if body else 1
    above = len(sample) - len(body) - 1
    has_familiar_name = any(map(is_familiar, header.filled))
    return has_familiar_name, width > 1 and alike > 0.5, width > 1 and not above, alike, -above, width


def _is_spaced(sample: list[Line]) -> bool:
    """As in `id, text`, typed by hand with a space after every separator."""
    spaced = [[cell.startswith(" ") for cell in line.cells[1:]] for line in sample[header_index(sample) :][:2]]
    return len(spaced) == 2 and all(spaced[0]) and any(spaced[1])
