"""Keeps indexes in the database, so that the same documents are indexed once for every host."""

import threading
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache

import orjson

from runs.models import Blob, StoredIndex
from runs.refusal import BadInput
from runs.sources.blobs import BATCH_BYTES, BlobWriter, digest_of, read_blobs
from runs.sources.contents import Contents, open_snapshot
from runs.sources.search.index import Index

FORMAT = 2  # Raise it when the index or its terms change.
KEPT = 3
_opening: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)


def open_index(snapshot_id: str) -> Index:
    with _opening[snapshot_id]:
        return _index(snapshot_id)


@lru_cache(maxsize=3)
def _index(snapshot_id: str) -> Index:
    contents = open_snapshot(snapshot_id)
    key = digest_of(orjson.dumps([FORMAT, contents.snapshot.project_id, contents.digests, contents.manifest.history]))
    if stored := StoredIndex.objects.filter(key=key).first():
        with suppress(BadInput):  # Another worker has just dropped it.
            return Index.decode(b"".join(part[len(key) :] for part in read_blobs(stored.parts, remember=False)))
    return _build(contents, key)


def _build(contents: Contents, key: str) -> Index:
    from runs.sources.search.building import build_index

    index = build_index(contents.documents, _texts(contents))
    project_id = contents.snapshot.project_id
    data, blobs = index.encode(), BlobWriter(project_id)
    # Each part starts with the key, so no two indexes share a blob and one can be deleted alone.
    parts = [blobs.add(key.encode() + data[start : start + BATCH_BYTES]) for start in range(0, len(data), BATCH_BYTES)]
    blobs.flush()
    StoredIndex.objects.get_or_create(key=key, defaults={"project_id": project_id, "parts": parts})
    for old in StoredIndex.objects.filter(project_id=project_id).order_by("-created_at")[KEPT:]:
        old.delete()
        Blob.objects.filter(digest__in=old.parts).delete()
    return index


def _texts(contents: Contents) -> Iterator[bytes]:
    """A commit is found by its message, not by its diff."""
    for path, text in zip(contents.documents, contents.read_all(contents.documents), strict=True):
        yield text.partition(b"\n\n--- ")[0] if path in contents.commits else text
