"""Datasets made of other datasets' items."""

import hashlib
import heapq
from collections.abc import Iterable, Iterator

import orjson
from django.contrib.auth.models import User

from evals.scoring.report import Fields
from evals.store.bulk import CHUNK, chunks
from runs.llm.prompt import fingerprint
from runs.models import Dataset
from runs.service.uploads import derived_dataset
from runs.sources.datasets import sources_of, store_rows
from runs.sources.item_files import Row


def items_of(dataset: Dataset) -> Iterator[tuple[str, Fields]]:
    """In pages, with no cursor left open, so that the caller may write as it reads."""
    for start in range(0, dataset.count, CHUNK):
        yield from dataset.items.filter(position__range=(start, start + CHUNK - 1)).values_list("item_id", "fields")


def items_digest(dataset: Dataset) -> str:
    """The same for the same items, in any order and from any kind of file."""
    each = (fingerprint(orjson.dumps(item, option=orjson.OPT_SORT_KEYS)) for item in items_of(dataset))
    return hashlib.blake2b("".join(sorted(each)).encode(), digest_size=12).hexdigest()


def slice_of(user: User, dataset: Dataset, size: int | None) -> Dataset:
    """A sample by the hash of each id: the same every time, and mostly the same from an export that overlaps."""
    if size is None or size >= dataset.count:
        return dataset
    ids = dataset.items.values_list("item_id", flat=True).iterator()
    chosen = heapq.nsmallest(size, ids, key=lambda item_id: fingerprint(item_id.encode()))
    items = (
        item
        for some in chunks(chosen)
        for item in dataset.items.filter(item_id__in=some).values_list("item_id", "fields")
    )
    return copy_items(user, f"{size:,} of {dataset.name}", items, sources_of(dataset), dataset.id_column)


def copy_items(
    user: User, name: str, items: Iterable[tuple[str, Fields]], origins: Iterable[str], id_column: str = ""
) -> Dataset:
    """Each keeps its id, so items that were only numbered gain a column for it."""
    id_column = id_column or "item_id"
    dataset = derived_dataset(user, name, origins, listed=False)
    rows = (Row(f"Item “{item_id}”", fields | {id_column: item_id}) for item_id, fields in items)
    return store_rows(dataset, rows, id_column)
