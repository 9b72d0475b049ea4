"""Reads a zip in memory, within limits on what it unpacks to."""

import io
import stat
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import PurePosixPath

from runs.refusal import BadInput

MAX_UNPACKED_BYTES = 250 * 2**20
MAX_FILES = 100_000
DESKTOP_LITTER = {"__MACOSX", ".DS_Store", "Thumbs.db", "desktop.ini"}
# zipfile unpacks the other methods without a bound on memory, whatever size the entry declares.
BOUNDED_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError)


class Archive:
    """Opening checks the limits from the directory alone. Iterating gives each file's path and bytes, by path."""

    def __init__(self, name: str, data: bytes, max_bytes: int = MAX_UNPACKED_BYTES, max_files: int = MAX_FILES) -> None:
        self.name = name
        try:
            self._zip = _opened(data)
        except DAMAGE:
            raise BadInput(f"{name} is damaged, locked with a password, or not what its extension says.") from None
        self._entries = sorted(filter(_is_content, self._zip.infolist()), key=_path)
        self.unpacked_bytes = sum(entry.file_size for entry in self._zip.infolist())
        if len(self._entries) > max_files:
            raise BadInput(f"{name} holds {len(self._entries):,} files, and the limit is {max_files:,}.")
        if self.unpacked_bytes > max_bytes:
            raise BadInput(
                f"{name} unpacks to {self.unpacked_bytes / 2**20:,.0f} MB, and the limit is {max_bytes // 2**20:,} MB."
            )
        for entry in self._zip.infolist():
            self._check(entry)

    def __len__(self) -> int:
        return len(self._entries)

    def __iter__(self) -> Iterator[tuple[str, bytes]]:
        for entry in self._entries:
            try:
                with self._zip.open(entry) as file:
                    data = file.read(entry.file_size + 1)
            except DAMAGE:
                raise BadInput(f"{self.name}: {entry.filename} is damaged.") from None
            yield str(_path(entry)), data

    @property
    def links(self) -> list[str]:
        """The symbolic links, which iterating leaves out."""
        return [str(_path(entry)) for entry in self._zip.infolist() if stat.S_ISLNK(entry.external_attr >> 16)]

    def _check(self, entry: zipfile.ZipInfo) -> None:
        if _path(entry).is_absolute() or ".." in _path(entry).parts:
            raise BadInput(f"{self.name}: {entry.filename} points outside the archive.")
        if entry.flag_bits & 1:
            raise BadInput(f"{self.name} is locked with a password. Zip it again without one.")
        if entry.compress_type not in BOUNDED_METHODS:
            raise BadInput(f"{self.name} uses an unusual compression method. Zip it again with Deflate.")


def is_litter(path: PurePosixPath) -> bool:
    return any(map(is_litter_name, path.parts))


def is_litter_name(name: str) -> bool:
    """What a desktop or an open Office document leaves in a folder."""
    return name in DESKTOP_LITTER or name.startswith(("._", "~$"))


def _opened(data: bytes) -> zipfile.ZipFile:
    """macOS writes names in UTF-8 without saying so. Windows writes them in the format's old code page."""
    try:
        return zipfile.ZipFile(io.BytesIO(data), metadata_encoding="utf-8")
    except UnicodeDecodeError:
        return zipfile.ZipFile(io.BytesIO(data))


def _path(entry: zipfile.ZipInfo) -> PurePosixPath:
    return PurePosixPath(entry.filename.replace("\\", "/"))


def _is_content(entry: zipfile.ZipInfo) -> bool:
    is_folder = entry.filename.endswith(("/", "\\"))
    return not (is_folder or stat.S_ISLNK(entry.external_attr >> 16) or is_litter(_path(entry)))
