"""Where a run's money went."""

import time
from dataclasses import dataclass
from typing import Any

from django.core.cache import cache
from django.db.models import Count, F, Sum

from runs.models import Run, Span
from runs.service.listing import spans_under

DEAREST = 5
RESTS = 50  # Times as long as the sum took.


@dataclass(frozen=True)
class Spending:
    dearest: list[Span]
    by_role: list[Any]


def spending(run: Run) -> Spending | None:
    """Summing a large run reads all its spans, so the sum is kept, and renewed only so often while it goes on."""
    if not run.cost:
        return None
    key, state = f"spending:{run.id}", (run.cost, run.finished_at)
    summed_for, took, summed = cache.get(key, (None, 0, None))
    if summed_for == state or (summed and run.is_active and not cache.add(f"{key}:fresh", True, took * RESTS)):
        return summed
    began = time.perf_counter()
    summed = _sum_up(run)
    cache.set(key, (state, time.perf_counter() - began, summed), timeout=None)
    return summed


def _sum_up(run: Run) -> Spending:
    calls = spans_under(run.id).filter(kind="model").order_by()
    tokens = F("input_tokens") + F("output_tokens") + F("cache_read_tokens") + F("cache_write_tokens")
    by_role = calls.values("model", role=F("run__role")).annotate(
        calls=Count("id"), tokens=Sum(tokens), spent=Sum("cost")
    )
    paid = calls.filter(cost__gt=0).annotate(label=F("run__label"), role=F("run__role"))
    dearest = paid.defer("request", "reply").order_by("-cost", "id")[:DEAREST]
    return Spending(list(dearest), list(by_role.order_by("-spent")))
