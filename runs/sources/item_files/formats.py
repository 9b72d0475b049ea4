"""Picks the reader for a file, by its extension."""

from collections.abc import Callable, Iterator
from pathlib import PurePath

from runs.refusal import BadInput
from runs.sources.archives import Archive
from runs.sources.documents import DOCUMENT_SUFFIXES, document_text
from runs.sources.item_files.delimited import delimited_rows
from runs.sources.item_files.json_files import json_lines_rows, json_rows
from runs.sources.item_files.rows import PASTED, Reading, Row, Upload, check_size
from runs.sources.item_files.workbooks import workbook_rows

Reader = Callable[[Upload, Reading], Iterator[Row]]


def read_rows(upload: Upload, reading: Reading | None = None) -> Iterator[Row]:
    """A caller that passes a `reading` refuses its problems itself, once every file is read."""
    reader = _pasted_rows if upload.name == PASTED else READERS.get(_suffix(upload.name), _unknown)
    own = reading or Reading()
    try:
        yield from reader(upload, own)
    except UnicodeError:
        own.problem(f"{upload.name} is not a text file, mixes encodings, or was cut off inside a character.")
    except OSError as error:
        own.problem(f"Cannot read {upload.name}: {error.strerror}.")
    if reading is None:
        own.refuse_problems()


def _suffix(name: str) -> str:
    return PurePath(name).suffix.lower()


def _pasted_rows(upload: Upload, reading: Reading) -> Iterator[Row]:
    for number, line in enumerate(upload.data.decode().splitlines(), 1):
        if line.strip():
            yield Row(f"line {number}", {"text": line.strip()})


def _document_rows(upload: Upload, reading: Reading) -> Iterator[Row]:
    try:
        text = document_text(upload.name, upload.data)
    except BadInput as refusal:
        return reading.problem(refusal.detail)
    if not text.strip():
        return reading.problem(f"{upload.name} has no text.")
    reading.unpacked_bytes += max(len(text) - upload.size, 0)
    check_size(reading.unpacked_bytes, "The upload unpacks to at least")
    yield Row(upload.name, {"file": upload.name, "text": text})


def _zip_rows(upload: Upload, reading: Reading) -> Iterator[Row]:
    archive = Archive(upload.name, upload.data)
    reading.unpacked_bytes += archive.unpacked_bytes
    check_size(reading.unpacked_bytes, "The upload unpacks to at least")
    for path, data in archive:
        if _suffix(path) == ".zip":
            reading.problem(f"{path} is a zip inside {upload.name}. Unpack it first.")
        else:
            yield from read_rows(Upload(path, data), reading)


def _unknown(upload: Upload, reading: Reading) -> Iterator[Row]:
    reading.problem(f"{upload.name}: Swarmweb reads {', '.join(SUFFIXES)} files.")
    return iter(())


READERS: dict[str, Reader] = {
    ".csv": delimited_rows,
    ".tsv": delimited_rows,
    ".xlsx": workbook_rows,
    ".json": json_rows,
    ".jsonl": json_lines_rows,
    ".ndjson": json_lines_rows,
    **dict.fromkeys(DOCUMENT_SUFFIXES, _document_rows),
    ".zip": _zip_rows,
}
SUFFIXES = tuple(READERS)
