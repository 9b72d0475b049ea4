"""Rows of a table that are about its columns, and are not items: units under the header, and totals."""

import re
from collections.abc import Sequence

FIGURE = re.compile(r"[\d\s.,:/+%$€£TZ-]*\d[\d\s.,:/+%$€£TZ-]*")
TOTAL = re.compile(r"((grand |sub-?)?totals?|sum|summe|gesamt|totale|totaal)\s?:?", re.IGNORECASE)
NOTHING = re.compile(r"[-–—]*")
UNIT = re.compile(r"[(\[][^()\[\]]{1,20}[)\]]|[^\d\s]{1,7}[23]?")
LONGEST_FIGURE = 40


def is_figure(cell: str) -> bool:
    return len(cell) <= LONGEST_FIGURE and bool(FIGURE.fullmatch(cell))


def starts_with_total(cells: Sequence[str]) -> bool:
    return bool(TOTAL.fullmatch(next(filter(None, map(str.strip, cells)), "")))


def has_only_figures(cells: Sequence[str]) -> bool:
    """After its label."""
    _, *figures = (cell for cell in map(str.strip, cells) if not NOTHING.fullmatch(cell))
    return bool(figures) and all(map(is_figure, figures))


def is_units(cells: Sequence[str], below: Sequence[Sequence[str]]) -> bool:
    """Words such as “kg” over columns of figures, and nothing over the others."""
    over_figures = False
    for index, cell in enumerate(map(str.strip, cells)):
        if not cell:
            continue
        column = [row[index].strip() for row in below if len(row) > index and row[index].strip()]
        if UNIT.fullmatch(cell) and column and all(map(is_figure, column)):
            over_figures = True
        elif not NOTHING.fullmatch(cell):
            return False
    return over_figures and len(cells) > 1
