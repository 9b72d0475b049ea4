"""Numbers, dates and grades as text. A column is read in one notation, which all its values together decide."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import UTC, datetime
from decimal import Decimal
from functools import lru_cache, partial
from typing import Any, NamedTuple

SAMPLE = 200
LONGEST_VALUE = 50
UNIT = r"\s?(?:[$€£¥₹%]|USD|EUR|GBP|CHF)?\s?"
TIME_OF_DAY = re.compile(r"(.+?)(?:,? (\d\d?):(\d\d)(?::(\d\d))? ?([ap]m)?)?", re.IGNORECASE)
GRADES = (
    *("none", "trivial", "lowest", "very low", "low", "minor", "normal", "medium", "moderate"),
    *("major", "high", "very high", "highest", "severe", "urgent", "critical", "blocker"),
)
Size = Decimal | float


class Notation(NamedTuple):
    example: str
    read: Callable[[str], Size | None]


class Sizes(NamedTuple):
    of_text: dict[str, Size]
    doubt: str = ""  # Set when another notation fits as well, and would give another order.

    def of(self, value: Any) -> Any:
        """A value that has no size stays as it is."""
        return self.of_text.get(value, value) if isinstance(value, str) else value


def read_sizes(values: Iterable[Any]) -> Sizes:
    """The size of each text, if most are in one notation."""
    texts = sorted({value for value in values if isinstance(value, str) and value.strip()})
    sample = texts[:: len(texts) // SAMPLE + 1]
    likely = [notation for notation in NOTATIONS if 2 * len(_sizes(notation, sample)) > len(sample)]
    if not likely:
        return Sizes({})
    (chosen, sizes), *others = sorted(((each, _sizes(each, texts)) for each in likely), key=lambda pair: -len(pair[1]))
    for other, its_sizes in others:
        if len(its_sizes) == len(sizes) and _in_order(its_sizes) != _in_order(sizes):
            return Sizes(sizes, f"was read like {chosen.example}, but could be written like {other.example}")
    return Sizes(sizes)


def _sizes(notation: Notation, texts: list[str]) -> dict[str, Size]:
    read = ((text, notation.read(text.strip())) for text in texts if len(text) <= LONGEST_VALUE)
    return {text: size for text, size in read if size is not None}


def _in_order(sizes: dict[str, Size]) -> list[str]:
    return sorted(sizes, key=sizes.__getitem__)


def _numbers(group: str, point: str) -> Notation:
    whole = rf"[1-9]\d{{0,2}}(?:[{group}'’\s]\d{{3}})+|\d+|(?=[{point}]\d)"
    pattern = re.compile(rf"([-+−]?){UNIT}([-+−]?)({whole})(?:[{point}](\d*))?([eE][-+]?\d{{1,3}})?{UNIT}")

    def read(text: str) -> Size | None:
        if not (match := pattern.fullmatch(text)):
            return None
        before, after, digits, fraction, exponent = match.groups("")
        sign = "-" if (before or after) in ("-", "−") else ""
        return Decimal(f"{sign}{''.join(filter(str.isdecimal, digits))}.{fraction}{exponent}")

    return Notation(f"1{group}234{point}5", read)


def _iso_date(text: str) -> Size | None:
    with suppress(ValueError):
        if text[4:5] == "-":
            moment = datetime.fromisoformat(text)
            return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    return None


def _dates(layout: str) -> Notation:
    """Any separator will do, as will a short year or a month's whole name."""
    layouts = {layout.replace("%Y", year).replace("%b", month) for year in ("%Y", "%y") for month in ("%b", "%B")}
    return Notation(datetime(2027, 1, 31).strftime(layout.replace(" ", "/")), partial(_date, tuple(sorted(layouts))))


def _date(layouts: tuple[str, ...], text: str) -> Size | None:
    if not (match := TIME_OF_DAY.fullmatch(text)) or (midnight := _midnight(layouts, match[1])) is None:
        return None
    hour, minute, second = (int(part or 0) for part in match.group(2, 3, 4))
    if half := match[5]:
        hour = hour % 12 + 12 * (half.lower() == "pm")
    return midnight + 3600 * hour + 60 * minute + second


@lru_cache(20_000)
def _midnight(layouts: tuple[str, ...], day: str) -> float | None:
    parts = re.split(r"[-/.,\s]+", day)
    for layout in layouts if len(parts) == 3 else ():
        with suppress(ValueError):
            return datetime.strptime(" ".join(parts), layout).replace(tzinfo=UTC).timestamp()
    return None


def _grade(text: str) -> Size | None:
    word = text.casefold().replace("_", " ")
    return GRADES.index(word) if word in GRADES else None


# Of those that fit equally well, the first is taken.
NOTATIONS = (
    _numbers(",", "."),
    _numbers(".", ","),
    Notation("2027-01-31", _iso_date),
    *map(_dates, ("%m %d %Y", "%d %m %Y", "%d %b %Y", "%b %d %Y")),
    Notation("2027/01/31", partial(_date, ("%Y %m %d",))),
    Notation("high", _grade),
)
