"""Reduce, as pure code: the same answers in any order, with any duplicates, give the same ranking."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import orjson

from runs.sources.datasets import as_text
from runs.strategies.map_reduce.recipe import Reduce

STATUSES = ("done", "dropped", "missing")
NUMBER = re.compile(r"\s*[-+]?(\d+\.?\d*|\.\d+)\s*", re.ASCII)
LISTED = 100
Columns = Mapping[str, Any]


@dataclass(frozen=True, slots=True)
class Answer:
    item_id: str
    status: str
    fields: dict[str, Any] | None = None
    reason: str = ""
    child_id: str | None = None


def rank(
    items: Mapping[str, Columns], answers: Iterable[Answer], reduce: Reduce, why_missing: str = ""
) -> list[Answer]:
    """One row for each item: those done, best first, then the dropped, then the missing."""
    best: dict[str, Answer] = {}
    for answer in answers:
        other = best.get(answer.item_id)
        best[answer.item_id] = min(answer, other, key=_preference) if other else answer
    rows = [best.get(item_id) or Answer(item_id, "missing", reason=why_missing or "It never ran.") for item_id in items]
    rows.sort(key=lambda row: (STATUSES.index(row.status), sort_key(row.item_id), row.item_id))
    done = [row for row in rows if row.status == "done"]
    for key in reversed(reduce.sort):
        done = _sorted_by(done, items, reduce, key)
    return done + rows[len(done) :]


def summarise(items: Mapping[str, Columns], ranked: list[Answer], reduce: Reduce) -> dict[str, Any]:
    by_status = {status: [row for row in ranked if row.status == status] for status in STATUSES}
    notes = list(_doubts(by_status["done"], items, reduce))
    return ({"notes": notes} if notes else {}) | {
        "total": len(ranked),
        **{status: len(rows) for status, rows in by_status.items()},
        "buckets": {name: _bucket(by_status["done"], items, name) for name in reduce.buckets},
        "top": [{"item_id": row.item_id, "fields": row.fields} for row in by_status["done"][: reduce.top]],
        "dropped_ids": [row.item_id for row in by_status["dropped"][:LISTED]],
        "missing_ids": [row.item_id for row in by_status["missing"][:LISTED]],
    }


def _preference(answer: Answer) -> tuple[int, bytes, str, str]:
    fields = orjson.dumps(answer.fields, option=orjson.OPT_SORT_KEYS)
    return STATUSES.index(answer.status), fields, answer.reason, answer.child_id or ""


def value_of(row: Answer, items: Mapping[str, Columns], name: str) -> Any:
    return row.fields[name] if row.fields and name in row.fields else items[row.item_id].get(name)


def sort_key(value: Any) -> tuple[int, Any]:
    """Numbers, typed or written as text, sort by size and before all other text."""
    if isinstance(value, int | float | Decimal):
        return 0, value
    text = as_text(value)
    return (0, Decimal(text.strip())) if NUMBER.fullmatch(text) else (1, text)


def _doubts(rows: list[Answer], items: Mapping[str, Columns], reduce: Reduce) -> Iterator[str]:
    for name in (key.removeprefix("-") for key in reduce.sort):
        if doubt := reduce.sizes(name, (value_of(row, items, name) for row in rows)).doubt:
            yield f"For the ranking, “{name}” {doubt}. Dates like 2027-01-31 and numbers like 1234.5 leave no doubt."


def _sorted_by(rows: list[Answer], items: Mapping[str, Columns], reduce: Reduce, key: str) -> list[Answer]:
    """A stable sort. In either direction, an “n/a” among sizes comes after them, and rows with no value come last."""
    name = key.removeprefix("-")
    valued = [(value_of(row, items, name), row) for row in rows]
    sizes = reduce.sizes(name, (value for value, _ in valued))
    present = [(sort_key(sizes.of(value)), row) for value, row in valued if value not in (None, "")]
    present.sort(key=lambda pair: pair[0], reverse=key.startswith("-"))
    if sizes.of_text:
        present.sort(key=lambda pair: pair[0][0])
    return [row for _, row in present] + [row for value, row in valued if value in (None, "")]


def _bucket(rows: list[Answer], items: Mapping[str, Columns], name: str) -> dict[str, int]:
    values = (value_of(row, items, name) for row in rows)
    counts = Counter(as_text(part) for value in values for part in (value if isinstance(value, list) else [value]))
    return dict(sorted(counts.items(), key=lambda pair: (-pair[1], sort_key(pair[0]), pair[0])))
