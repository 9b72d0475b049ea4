"""Bytes by content hash."""

import hashlib
import threading
import zlib
from collections.abc import Iterable, Iterator, Sequence

from cachetools import LRUCache
from django.db import connection

from runs.models import Blob
from runs.models.bulk import insert_rows, marks
from runs.refusal import BadInput

BATCH_BYTES = 2 * 2**20
BATCH_ROWS = 400
_recent: LRUCache[str, bytes] = LRUCache(256 * 2**20, getsizeof=len)
_recent_lock = threading.Lock()


def digest_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


class BlobWriter:
    """Commits in small batches, so that a large project never keeps a worker from its heartbeat."""

    def __init__(self, project_id: str) -> None:
        self._project_id = project_id
        self._waiting: dict[str, bytes] = {}
        self._waiting_bytes = 0

    def add(self, data: bytes) -> str:
        # No two projects share a blob, so deleting one deletes all of its text and none of another's.
        digest = digest_of(self._project_id.encode() + data)
        self._waiting[digest] = data
        self._waiting_bytes += len(data)
        if self._waiting_bytes >= BATCH_BYTES or len(self._waiting) >= BATCH_ROWS:
            self.flush()
        return digest

    def flush(self) -> None:
        stored = set(Blob.objects.filter(digest__in=self._waiting).values_list("digest", flat=True))
        new = self._waiting.keys() - stored
        rows = [
            {"digest": digest, "project_id": self._project_id, "data": zlib.compress(self._waiting[digest], 1)}
            for digest in sorted(new)
        ]
        with connection.cursor() as cursor:
            insert_rows(cursor, Blob, rows, "ON CONFLICT DO NOTHING")
        self._waiting, self._waiting_bytes = {}, 0


def read_blob(digest: str) -> bytes:
    return next(read_blobs([digest]))


def read_blobs(digests: Sequence[str], remember: bool = True) -> Iterator[bytes]:
    """In the order asked, fetched a batch at a time."""
    for start in range(0, len(digests), BATCH_ROWS):
        batch = digests[start : start + BATCH_ROWS]
        with _recent_lock:
            found = {digest: _recent[digest] for digest in batch if digest in _recent}
        packed = _fetch(set(batch) - found.keys())
        for digest in batch:
            if digest in found:
                yield found[digest]
                continue
            data = zlib.decompress(packed[digest])
            if remember:
                with _recent_lock:
                    _recent[digest] = data
            yield data


def _fetch(digests: Iterable[str]) -> dict[str, bytes]:
    if not (wanted := list(digests)):
        return {}
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT digest, data FROM {Blob._meta.db_table} WHERE digest IN {marks(len(wanted))}", wanted)
        packed = dict(cursor.fetchall())
    if len(packed) < len(wanted):
        raise BadInput("The project was deleted.")
    return packed
