"""What a column's name says about it."""

import re
from collections.abc import Iterable, Mapping, Sequence

# In order of preference. Repeated values under one of these names are a fault in the file.
ID_NAMES = ("item id", "id", "ticket id", "issue key", "key", "number")
TEXT_NAMES = ("title", "subject", "summary", "description", "body", "text", "message", "content", "question", "review")
MAYBE_ID = re.compile(r"(.* )?(id|nr|no)\.?|file|ticket|reference|#")
PROSE_BYTES = 60


def plain_name(column: str) -> str:
    return column.strip().casefold().replace("_", " ")


def is_familiar(column: str) -> bool:
    return plain_name(column) in ID_NAMES + TEXT_NAMES


def certain_id_column(columns: Iterable[str]) -> str:
    by_name = {plain_name(column): column for column in reversed(list(columns))}
    return next((by_name[name] for name in ID_NAMES if name in by_name), "")


def possible_id_column(columns: Sequence[str]) -> str:
    """It is the id only if its values turn out to differ: “Customer id” often comes first, and repeats."""
    return columns[0] if len(columns) > 1 and MAYBE_ID.fullmatch(plain_name(columns[0])) else ""


def propose_text_columns(mean_bytes: Mapping[str, float]) -> list[str]:
    """Those named like a title or a body, titles first; or else those that are long; or else all."""
    names = {column: plain_name(column).removeprefix("fields.").split(".")[0] for column in mean_bytes}
    named = [column for wanted in TEXT_NAMES for column, name in names.items() if name == wanted]
    return named or [column for column, size in mean_bytes.items() if size >= PROSE_BYTES] or list(mean_bytes)
