"""From the cells of a CSV file or a sheet to rows: finds the header, and leaves out what is not data."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice, pairwise
from typing import NamedTuple

from runs.sources.columns import is_familiar
from runs.sources.item_files.rows import Reading, Row, check_width, distinct
from runs.sources.item_files.summary_rows import has_only_figures, is_figure, is_units, starts_with_total

SAMPLE_LINES = 50
MAX_TITLE_LINES = 20
MAX_NAME_LENGTH = 200
WORDS_OF_A_SENTENCE = 3
FENCES = (["```"], ["```csv"], ["```tsv"])


class Line(NamedTuple):
    number: int
    cells: list[str]

    @property
    def filled(self) -> list[str]:
        return [cell.strip() for cell in self.cells if cell.strip()]


END = Line(0, [])


def filled_lines(lines: Iterable[Line]) -> Iterator[Line]:
    """A table copied from a chat comes between code fences."""
    return (line for line in lines if any(map(str.strip, line.cells)) and line.cells not in FENCES)


def table_rows(source: str, unit: str, lines: Iterable[Line], reading: Reading) -> Iterator[Row]:
    """`unit` is what the source calls a line, so that a place reads “a.csv, line 3” or “a.xlsx, row 3”."""
    lines = filled_lines(lines)
    sample = list(islice(lines, SAMPLE_LINES))
    if not sample:
        return
    start = header_index(sample)
    header = _names(sample[start].cells)
    check_width(source, header)
    reading.notes += _notes(source, unit, sample, start)
    names = distinct(name or f"Column {number}" for number, name in enumerate(header, 1))
    unnamed = [names[index] for index, name in enumerate(header) if not name]
    width, first = len(header), header[0]
    body = sample[start + 1 :]
    if body and is_units(body[0].cells, [line.cells for line in body[1:]]):
        reading.notes.append(f"{source}, {unit} {body.pop(0).number} was taken as the columns' units, and left out.")
    footer = 0
    for (number, cells), following in pairwise(chain(body, lines, [END])):
        place = f"{source}, {unit} {number}"
        if width > 1 and first in cells[0] and _names(cells)[:width] == header:
            continue
        if len(cells) > width and any(map(str.strip, cells[width:])):
            reading.problem(f"{place} has {len(cells)} cells, but the header has {width}.")
            continue
        if starts_with_total(cells):
            # In mid-table, a row with every cell filled is as likely an item whose text is “Total”.
            if has_only_figures(cells) and (following is END or sum(map(bool, cells)) < width):
                reading.notes.append(f"{place} was taken as a total, and left out.")
                continue
            reading.notes.append(f"{place} may be a total, but was kept as an item.")
        fields = dict(zip(names, cells + [""] * (width - len(cells)), strict=False))
        for name in unnamed:
            if not fields[name].strip():
                del fields[name]
        footer = 0 if width < 3 or any(cells[1:]) else footer or number
        yield Row(place, fields)
    if footer:
        reading.notes.append(
            f"{source}: from {unit} {footer} on, only the first column is filled. "
            "Those rows were kept as items; if they are a report's footer, delete them."
        )


def header_index(sample: list[Line]) -> int:
    candidates = range(min(len(sample) - 1, MAX_TITLE_LINES))
    return next((index for index in candidates if not _is_title(sample[index], sample[index + 1 :])), 0)


def _is_title(line: Line, below: list[Line]) -> bool:
    filled = line.filled
    widths = sorted(len(other.filled) for other in below)
    usual_width = widths[len(widths) // 2]
    if any(map(is_familiar, filled)):
        # “Summary” or “Title” can also stand above the real header, which is then much wider.
        names = next(other.filled for other in below if len(other.filled) >= usual_width)
        return len(names) >= max(3, 2 * len(filled)) and any(map(is_familiar, names))
    if len(filled) == 1 and usual_width > 1:
        names_all_but_an_index = usual_width == 2 and line.cells[1:2] == filled and not _could_be_header(below[0])
        return not names_all_but_an_index
    header = next((other for other in below[:MAX_TITLE_LINES] if _could_be_header(other, usual_width)), None)
    if header is None:
        return False
    if len(filled) == 1:
        return filled[0].startswith("# ") or is_familiar(header.filled[0])
    is_caption = filled[0].endswith(":") or not _could_be_header(line)
    if len(filled) < len(header.filled):
        return is_caption or 2 * len(filled) <= len(header.filled) or any(map(is_familiar, header.filled))
    return is_caption and any(map(is_familiar, header.filled))


def _could_be_header(line: Line, width: int = 1) -> bool:
    names = line.filled
    return len(names) >= width and not any(len(name) > MAX_NAME_LENGTH or is_figure(name) for name in names)


def _names(cells: list[str]) -> list[str]:
    # Files that were joined end to end have a byte-order mark before each header.
    return [cell.lstrip("\ufeff").strip() for cell in cells]


def _notes(source: str, unit: str, sample: list[Line], start: int) -> Iterator[str]:
    header = sample[start]
    if start:
        yield f"{source}: the header is {unit} {header.number}. What is above it was taken as a title."
    wordy = any(len(name.split()) >= WORDS_OF_A_SENTENCE for name in header.filled)
    if not _could_be_header(header) or (wordy and len(header.filled) <= 2 and not any(map(is_familiar, header.filled))):
        yield f"{source}: {unit} {header.number} was taken as the header. If it is an item, add a header above it."
