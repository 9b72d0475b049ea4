"""Whether a project still says what a snapshot of it said."""

from pathlib import Path

from runs.models import Project
from runs.sources.blobs import digest_of
from runs.sources.capture.folders import read_one
from runs.sources.capture.intake import Skipped, screened_text
from runs.sources.contents import Contents, open_snapshot, split_lines
from runs.sources.manifest import COMMIT


class Present:
    """The project as it is now: its folder if this host has it, and otherwise its latest snapshot."""

    def __init__(self, then: Contents) -> None:
        self.project = Project.objects.defer("issues").get(id=then.snapshot.project_id)
        self._then = then
        self._lines: dict[str, list[str] | None] = {}

    def change(self, path: str, start: int = 0, end: int = 0) -> str:
        """What became of these lines, or of the whole document, or "" if nothing did."""
        if path.startswith(COMMIT):
            return ""
        if path not in self._lines:
            self._lines[path] = self._read(path)
        now, then = self._lines[path], self._then.lines(path)
        if now is None:
            return "the file is no longer in the project"
        if not start:
            return "" if now == then else "the file has changed"
        cited = then[start - 1 : end]
        if now[start - 1 : end] == cited:
            return ""
        moved = any(now[at : at + len(cited)] == cited for at, line in enumerate(now) if line == cited[0])
        return "these lines have moved" if moved else "these lines have changed"

    def has_newer(self, path: str) -> bool:
        """Whether the latest snapshot holds another version of this document."""
        return self._latest.digests.get(path) not in (None, self._then.digests.get(path))

    @property
    def _latest(self) -> Contents:
        return open_snapshot(self.project.snapshot_id or self._then.snapshot.id)

    def _read(self, path: str) -> list[str] | None:
        entry, folder = self._then.manifest.files.get(path), Path(self.project.path)
        try:
            if entry and self.project.path and folder.is_dir():
                data = read_one(folder, path)
                if digest_of(data) == entry.original:
                    return self._then.lines(path)
                return split_lines(screened_text(path, data).decode())
        except (OSError, Skipped):
            return None
        return self._latest.lines(path) if path in self._latest.digests else None
