"""What a snapshot holds. The texts themselves are blobs."""

from dataclasses import dataclass, field
from typing import NamedTuple

import orjson

COMMIT = "commit:"
ISSUE = "issue:"


class Entry(NamedTuple):
    digest: str  # Of the stored text.
    original: str  # Of the file as it was read, so that an unchanged file is not screened or parsed again.
    size: int


class Commit(NamedTuple):
    sha: str
    date: str
    author: str
    message: str
    paths: list[str]
    digest: str  # Of the document that read_file opens.


@dataclass
class Manifest:
    files: dict[str, Entry] = field(default_factory=dict)
    skipped: dict[str, str] = field(default_factory=dict)  # A reason for each path.
    screened: dict[str, str] = field(default_factory=dict)  # The digest of each file skipped for what it holds.
    issues: dict[str, str] = field(default_factory=dict)
    commit: str = ""
    commit_count: int = 0
    history: str = ""  # The blob that lists the commits.

    def encode(self) -> bytes:
        return orjson.dumps(vars(self), default=list, option=orjson.OPT_SORT_KEYS)

    @classmethod
    def decode(cls, data: bytes) -> "Manifest":
        fields = orjson.loads(data)
        return cls(**fields | {"files": {path: Entry(*entry) for path, entry in fields["files"].items()}})
