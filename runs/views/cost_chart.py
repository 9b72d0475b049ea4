"""Spend over time as columns: a day each, or for a long period a week or more."""

from dataclasses import dataclass
from datetime import date, timedelta

from runs.service.costs.report import DaySpend

MOST_COLUMNS = 92


@dataclass
class Column:
    since: date
    until: date
    cost: int = 0
    x: float = 0
    y: float = 100
    height: float = 0


@dataclass(frozen=True)
class Chart:
    columns: list[Column]
    highest: int
    width: float
    days_each: int


def chart(days: list[DaySpend], since: date, until: date) -> Chart:
    length = (until - since).days + 1
    each = 1 if length <= MOST_COLUMNS else 7 * -(-length // (7 * MOST_COLUMNS))
    starts = (since + timedelta(days=offset) for offset in range(0, length, each))
    columns = [Column(start, min(start + timedelta(days=each - 1), until)) for start in starts]
    for day in days:
        columns[(day.day - since).days // each].cost += day.cost_usd
    highest = max(column.cost for column in columns)
    step = 100 / len(columns)
    for number, column in enumerate(columns):
        column.x = round(step * (number + 0.1), 3)
        if column.cost:
            column.height = round(max(100 * column.cost / highest, 1.5), 2)
            column.y = round(100 - column.height, 2)
    return Chart(columns, highest, round(0.8 * step, 3), each)
