"""The figures of /costs/."""

from datetime import date

from django.contrib.auth.models import User
from django.db.models import Count, Q, QuerySet, Sum
from pydantic import BaseModel

from runs.models import Saving, Span, SpanState, Spend
from runs.service.costs.jobs import JobShare, describe, shares
from runs.service.costs.selection import DIMENSIONS, JOB_COLUMNS, Selection
from runs.service.shapes import Nanos

DEAREST = 8
WAYS = {"reuse": "Reuse", "local": "Cascade", "batch": "Batch", "cache": "Prompt caching"}


class DaySpend(BaseModel):
    day: date
    cost_usd: Nanos


class Part(BaseModel):
    name: str
    cost_usd: Nanos


class AgainstQuote(BaseModel):
    swarm: str
    jobs: int
    quoted_usd: Nanos
    cost_usd: Nanos

    @property
    def difference(self) -> str:
        return f"{self.cost_usd / self.quoted_usd - 1:+.0%}"


class Saved(BaseModel):
    way: str
    saved_usd: Nanos

    @property
    def title(self) -> str:
        return WAYS[self.way]


class DearSpan(BaseModel):
    id: int
    run_id: str
    label: str
    model: str
    cost_usd: Nanos


class Report(BaseModel):
    cost_usd: Nanos
    unconfirmed_usd: Nanos
    calls: int
    tokens: int
    days: list[DaySpend]
    by: dict[str, list[Part]]
    against_quote: list[AgainstQuote]
    saved: list[Saved]
    dearest_runs: list[JobShare]
    dearest_spans: list[DearSpan]


def cost_report(viewer: User, selection: Selection) -> Report:
    spend = selection.spend(viewer)
    sums = {name: Sum(name) for name in ("cost", "unconfirmed", "calls", "tokens", "cache_saved")}
    days = list(spend.values_list("day").annotate(**{f"all_{name}": total for name, total in sums.items()}))
    total = {name: sum(day[column] for day in days) for column, name in enumerate(sums, 1)}
    # A map records what caching saved it too, but the ledger knows that of every swarm.
    saved = dict(selection.savings(viewer).values_list("way").annotate(Sum("amount")))
    saved[Saving.Way.CACHE] = total["cache_saved"]
    quoted = (
        selection.finished_jobs(viewer).values_list("kind").annotate(Count("id"), Sum("expected"), Sum("run__cost"))
    )
    return Report(
        cost_usd=total["cost"],
        unconfirmed_usd=total["unconfirmed"],
        calls=total["calls"],
        tokens=total["tokens"],
        days=[DaySpend(day=day, cost_usd=cost) for day, cost, *_ in sorted(days)],
        by={dimension: _breakdown(spend, dimension) for dimension in DIMENSIONS},
        against_quote=[
            AgainstQuote(swarm=kind, jobs=jobs, quoted_usd=expected, cost_usd=cost)
            for kind, jobs, expected, cost in sorted(quoted)
        ],
        saved=[Saved(way=way, saved_usd=saved.get(way, 0)) for way in WAYS],
        dearest_runs=describe(list(shares(viewer, selection, "spent")[:DEAREST])),
        dearest_spans=_dearest_spans(spend),
    )


def _breakdown(spend: QuerySet[Spend], dimension: str) -> list[Part]:
    column = f"job__{JOB_COLUMNS[dimension]}" if dimension in JOB_COLUMNS else dimension
    parts = spend.values_list(column).annotate(spent=Sum("cost")).order_by("-spent", column)
    return [Part(name=name, cost_usd=cost) for name, cost in parts]


def _dearest_spans(spend: QuerySet[Spend]) -> list[DearSpan]:
    """At most one for each job, day and model, so that a single large job does not fill the list."""
    top = spend.filter(dearest_cost__gt=0).order_by("-dearest_cost").values_list("dearest_run_id", "dearest_cost")
    wanted = [Q(run_id=run_id, cost=cost) for run_id, cost in top[:DEAREST]]
    if not wanted:
        return []
    spans = Span.objects.filter(Q(*wanted, _connector=Q.OR), state=SpanState.DONE).order_by("-cost", "id")
    return [
        DearSpan(id=span_id, run_id=run_id, label=label, model=model, cost_usd=cost)
        for span_id, run_id, label, model, cost in spans.values_list("id", "run_id", "run__label", "model", "cost")[
            :DEAREST
        ]
    ]
