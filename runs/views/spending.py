"""Where a run's money went."""

from dataclasses import dataclass
from typing import Any

from django.db.models import Count, F, Sum

from runs.models import Run, Span
from runs.service.listing import spans_under

DEAREST = 5


@dataclass(frozen=True)
class Spending:
    dearest: list[Span]
    by_role: list[Any]


def spending(run: Run) -> Spending | None:
    if not run.cost:
        return None
    calls = spans_under(run.id).filter(kind="model").order_by()
    tokens = F("input_tokens") + F("output_tokens") + F("cache_read_tokens") + F("cache_write_tokens")
    by_role = calls.values("model", role=F("run__role")).annotate(
        calls=Count("id"), tokens=Sum(tokens), spent=Sum("cost")
    )
    dearest = calls.annotate(label=F("run__label")).defer("request", "reply").order_by("-cost", "id")[:DEAREST]
    return Spending(list(dearest), list(by_role.order_by("-spent")))
