"""A map's ranked rows as a file: the item's own columns, then its result."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from runs.models import Run
from runs.refusal import BadInput
from runs.service.exports.formats import FORMATS, Format
from runs.service.exports.sheet import Sheet
from runs.service.result_table import ResultTable, Selection
from runs.sources.datasets import OnProgress

__all__ = ["FORMATS", "check_export_path", "export_chunks", "export_results", "find_format"]


def find_format(name: str) -> Format:
    if name.lower() not in FORMATS:
        raise BadInput(f"Results are exported as .{', .'.join(FORMATS)}; not as “.{name}”.")
    return FORMATS[name.lower()]


def export_chunks(
    run: Run, format_name: str, selection: Selection | None = None, on_progress: OnProgress = None
) -> Iterator[bytes]:
    """Refuses at once, then makes the file as it is read."""
    write = find_format(format_name).write
    table = ResultTable(run, selection)
    if not run.output:
        raise BadInput(f"Run {run.id} has no results yet.")
    return write(Sheet(table, on_progress))


def check_export_path(path: Path, inputs: Iterable[Path] = ()) -> None:
    """Called before the launch, so that nothing is spent on results that cannot be saved."""
    find_format(path.suffix[1:])
    if path.resolve() in map(Path.resolve, inputs):
        raise BadInput(f"{path} holds the items. Write the results to another file.")
    if path.is_dir():
        raise BadInput(f"Cannot write {path}: it is a folder.")
    if not os.access(path.parent, os.W_OK):
        raise BadInput(f"Cannot write {path}: {path.parent} is not a folder that can be written to.")


def export_results(run: Run, path: Path, on_progress: OnProgress = None) -> None:
    """An earlier file at `path` is replaced only by a whole one."""
    chunks = export_chunks(run, path.suffix[1:], on_progress=on_progress)
    partial = path.with_name(f".{path.name}.{run.id}")
    try:
        with partial.open("wb") as file:
            file.writelines(chunks)
        partial.replace(path)
    except OSError as error:
        raise BadInput(f"Cannot write {path}: {error.strerror}. The results are kept as run {run.id}.") from None
    finally:
        partial.unlink(missing_ok=True)
