"""A field's confusion table, cut down to what a page can show."""

from collections import Counter
from dataclasses import dataclass

VALUES_SHOWN = 10
OTHER = "(others)"
TINTS = 4


@dataclass(frozen=True)
class Cell:
    count: int
    tint: int
    is_right: bool


@dataclass(frozen=True)
class Confusion:
    answers: list[str]
    rows: list[tuple[str, list[Cell]]]
    hidden: int


def confusion_table(counts: dict[str, dict[str, int]]) -> Confusion:
    """Of a field with many values, those that were most often missed."""
    missed = Counter({label: sum(row.values()) - row.get(label, 0) for label, row in counts.items()})
    labels = sorted((label for label, _ in missed.most_common(VALUES_SHOWN)), key=_natural)
    others: Counter[str] = Counter()
    for label in labels:
        others.update({answer: count for answer, count in counts[label].items() if answer not in labels})
    answers = labels + sorted((answer for answer, _ in others.most_common(4)), key=_natural)
    rows = []
    for label in labels:
        row, total = counts[label], sum(counts[label].values())
        shown = [row.get(answer, 0) for answer in answers]
        shown += [total - sum(shown)] * (len(others) > 4)
        rows.append((label, [Cell(n, -(-TINTS * n // total), at == labels.index(label)) for at, n in enumerate(shown)]))
    return Confusion(answers + [OTHER] * (len(others) > 4), rows, len(counts) - len(labels))


def _natural(value: str) -> tuple[int, str]:
    return (len(value), value) if value.isdecimal() else (1000, value)
