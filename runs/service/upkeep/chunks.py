from collections.abc import Iterator
from typing import Any

from django.db.models import QuerySet

CHUNK = 1000


def in_chunks(rows: QuerySet[Any]) -> Iterator[QuerySet[Any]]:
    """Changed a chunk at a time, a large job never keeps a worker from its heartbeat. Children come before parents."""
    keys = sorted(rows.order_by().values_list("pk", flat=True), reverse=True)
    for start in range(0, len(keys), CHUNK):
        yield rows.model.objects.filter(pk__in=keys[start : start + CHUNK])
