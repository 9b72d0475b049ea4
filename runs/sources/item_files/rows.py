"""What every reader takes and gives."""

import io
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, BinaryIO

from runs.refusal import BadInput

MAX_BYTES = 250 * 2**20
MAX_COLUMNS = 2000
MAX_PROBLEMS = 20
PASTED = "Pasted lines"
RESULT_COLUMNS = ("result_rank", "result_status", "result_reason", "result_worker", "result_corrected")


@dataclass(frozen=True)
class Upload:
    """A file on disk is read only as its rows are wanted."""

    name: str
    source: bytes | Path

    def open(self) -> BinaryIO:
        return self.source.open("rb") if isinstance(self.source, Path) else io.BytesIO(self.source)

    @property
    def data(self) -> bytes:
        return self.source.read_bytes() if isinstance(self.source, Path) else self.source

    @property
    def size(self) -> int:
        return self.source.stat().st_size if isinstance(self.source, Path) else len(self.source)


@dataclass(frozen=True, slots=True)
class Row:
    place: str
    fields: dict[str, Any]


@dataclass
class Reading:
    """What one import has met so far. Notes tell what was left out; problems refuse the import, all in one message."""

    notes: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    unpacked_bytes: int = 0

    def problem(self, sentence: str) -> None:
        if len(self.problems) == MAX_PROBLEMS:
            raise BadInput(f"{' '.join(self.problems)} There are more problems after these.")
        self.problems.append(sentence)

    def refuse_problems(self) -> None:
        if self.problems:
            raise BadInput(" ".join(self.problems))


def check_size(size: int, what: str = "The upload is") -> None:
    if size > MAX_BYTES:
        raise BadInput(f"{what} {size / 2**20:,.0f} MB, and the limit is {MAX_BYTES // 2**20} MB.")


def check_width(place: str, columns: Collection[str]) -> None:
    """An export has room for its results beside the widest items."""
    most = 2 * MAX_COLUMNS if is_export(columns) else MAX_COLUMNS
    if len(columns) > most:
        raise BadInput(f"{place} has {len(columns):,} columns, and the limit is {most:,}.")


def is_export(columns: Collection[str]) -> bool:
    return RESULT_COLUMNS[0] in columns and RESULT_COLUMNS[1] in columns


def distinct(names: Iterable[str]) -> list[str]:
    """A repeated name becomes “Comment (2)”, “Comment (3)” and so on."""
    taken: dict[str, int] = {}
    for name in names:
        free = name
        while free in taken:
            taken[name] += 1
            free = f"{name} ({taken[name]})"
        taken[free] = 1
    return list(taken)
