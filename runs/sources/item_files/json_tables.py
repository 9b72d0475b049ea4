"""JSON that holds a table without holding a list of its rows."""

from typing import Any

Record = dict[str, Any]


def from_columns(document: Record) -> list[Record]:
    """`{"text": {"0": "a", "1": "b"}}`, as pandas writes by default, or `{"id": [1, 2], "text": ["a", "b"]}`."""
    columns = [_cells(column) for column in document.values()]
    holds_rows = all(isinstance(cell, dict) for column in columns for cell in column.values())
    if holds_rows or any(column.keys() != columns[0].keys() for column in columns):
        return []
    return [dict(zip(document, (column[row] for column in columns), strict=True)) for row in columns[0]]


def keyed_records(document: Record) -> dict[str, Record]:
    """`{"T-1": {...}, "T-2": {...}}`, alone or under one name, where the objects have a field in common."""
    records = list(document.values())
    if len(records) == 1 and isinstance(records[0], dict):
        document, records = records[0], list(records[0].values())
    is_table = len(records) > 1 and all(isinstance(record, dict) for record in records)
    return document if is_table and set(records[0]).intersection(*records) else {}


def _cells(column: Any) -> dict[Any, Any]:
    """By row number. Empty if it is no column."""
    if isinstance(column, list):
        return dict(enumerate(column))
    return column if isinstance(column, dict) and all(map(str.isdecimal, column)) else {}
