"""Reads a snapshot. Its documents are files, issues (`issue:12`) and commits (`commit:SHA`)."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from posixpath import basename, normpath

import orjson

from runs.models import Snapshot
from runs.refusal import BadInput
from runs.sources.blobs import read_blob, read_blobs
from runs.sources.manifest import COMMIT, ISSUE, Commit, Manifest
from runs.sources.outline import is_prose

_ISSUE_NAME = re.compile(r"(?:(?:issue|pr|pull)s?[:/ ] ?#?|#)(\d+)", re.IGNORECASE)
_COMMIT_NAME = re.compile(r"(?:commit[:/ ] ?)?([0-9a-f]{7,64})", re.IGNORECASE)
SHORT_SHA = 12


class Contents:
    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.manifest = Manifest.decode(read_blob(snapshot.manifest))
        self.paths = list(self.manifest.files)
        self.issues = sorted(self.manifest.issues, key=lambda path: int(path.removeprefix(ISSUE)))
        self.digests = {path: entry.digest for path, entry in self.manifest.files.items()} | self.manifest.issues

    @cached_property
    def documents(self) -> list[str]:
        return [*self.paths, *self.issues, *self.commits]

    @cached_property
    def commits(self) -> dict[str, Commit]:
        """Newest first, by document path."""
        rows = orjson.loads(read_blob(self.manifest.history)) if self.manifest.history else []
        return {COMMIT + row[0][:SHORT_SHA]: Commit(*row) for row in rows}

    @cached_property
    def is_mostly_prose(self) -> bool:
        return 2 * sum(map(is_prose, self.paths)) > len(self.paths)

    def resolve(self, name: str) -> str:
        """The path of the document that a person or a model means, or a refusal that says why there is none."""
        if name in self.digests:
            return name
        path = normpath(name.strip()).lstrip("/")
        if path in self.digests:
            return path
        if (issue := _ISSUE_NAME.fullmatch(path)) and ISSUE + issue[1] in self.digests:
            return ISSUE + issue[1]
        if commit := _COMMIT_NAME.fullmatch(path):
            matches = [found for found, entry in self.commits.items() if entry.sha.startswith(commit[1].lower())]
            if len(matches) == 1:
                return matches[0]
        raise BadInput(self._why_missing(path[:300]))

    def text(self, name: str) -> str:
        path = self.resolve(name)
        return read_blob(self._digest(path)).decode()

    def lines(self, name: str) -> list[str]:
        return split_lines(self.text(name))

    def read_all(self, paths: Sequence[str], remember: bool = True) -> Iterator[bytes]:
        """The UTF-8 of many documents, in few queries."""
        return read_blobs([self._digest(path) for path in paths], remember)

    def _digest(self, path: str) -> str:
        return self.digests.get(path) or self.commits[path].digest

    def _why_missing(self, path: str) -> str:
        for skipped, reason in self.manifest.skipped.items():
            if path == skipped or (skipped.endswith("/") and path.startswith(skipped)):
                return f"{path} was left out of the snapshot: {reason}."
        name = basename(path).casefold()
        similar = [other for other in self.paths if other.casefold().rpartition("/")[2] == name][:3]
        return f"{path} is not in the project." + (f" Similar: {', '.join(similar)}." if similar else "")


@lru_cache(maxsize=8)
def open_snapshot(snapshot_id: str) -> Contents:
    if not (snapshot := Snapshot.objects.filter(id=snapshot_id).first()):
        raise BadInput("This snapshot was deleted with its project.")
    return Contents(snapshot)


def split_lines(text: str) -> list[str]:
    """As an editor counts them: `str.splitlines` would also break at a form feed."""
    return text.removesuffix("\n").split("\n") if text else []
