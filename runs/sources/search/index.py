"""An inverted index over passages, as flat arrays."""

import io
from dataclasses import dataclass, fields
from functools import cached_property
from zlib import crc32

import numpy as np

DEFINES = "def "  # Prefixes the term of a name at the passage that defines it.
NAMED = "name "  # Prefixes each part of such a name.
IN_PATH = "path "  # Prefixes the terms of a document's path, at its first passage.


def term_key(term: str) -> int:
    """Terms are kept as 64-bit hashes, so that opening an index builds no dictionary."""
    data = term.encode()
    return crc32(data) << 32 | crc32(data[::-1])


@dataclass(frozen=True)
class Index:
    keys: np.ndarray  # Sorted. The postings of keys[n] lie between offsets[n] and offsets[n + 1].
    offsets: np.ndarray
    passages: np.ndarray
    counts: np.ndarray
    # For each passage:
    document: np.ndarray
    first_line: np.ndarray
    last_line: np.ndarray
    length: np.ndarray
    # For each document:
    fingerprints: np.ndarray

    @property
    def document_count(self) -> int:
        return self.fingerprints.shape[1]

    @cached_property
    def document_length(self) -> np.ndarray:
        return np.bincount(self.document, self.length, self.document_count)

    def postings(self, term: str) -> tuple[np.ndarray, np.ndarray]:
        """The passages that hold a term, in order, and how often each does."""
        key = np.uint64(term_key(term))
        place = int(np.searchsorted(self.keys, key))
        found = place < len(self.keys) and self.keys[place] == key
        span = slice(self.offsets[place], self.offsets[place + 1]) if found else slice(0)
        return self.passages[span], self.counts[span].astype(np.float32)

    def encode(self) -> bytes:
        buffer = io.BytesIO()
        for field in fields(self):
            np.save(buffer, getattr(self, field.name))
        return buffer.getvalue()

    @classmethod
    def decode(cls, data: bytes) -> "Index":
        buffer = io.BytesIO(data)
        return cls(*(np.load(buffer) for _ in fields(cls)))
