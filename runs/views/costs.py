"""The costs pages. Every figure links to the list of the runs behind it, with the same selection."""

from datetime import timedelta
from typing import Any
from urllib.parse import urlencode

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Sum
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST

from runs.models import Caps
from runs.refusal import BadInput, parse
from runs.service.caps import change_caps
from runs.service.costs.export import csv_response
from runs.service.costs.jobs import describe, shares
from runs.service.costs.report import WAYS, cost_report
from runs.service.costs.selection import DIMENSIONS, Selection
from runs.views.common import SignedIn
from runs.views.cost_chart import chart

PER_PAGE = 50
PARTS_SHOWN = 8
FIGURES = {"spent": "Spent", "unconfirmed": "Unconfirmed", "finished": "Cost of finished jobs"} | {
    way: f"Saved by {title.lower()}" for way, title in WAYS.items()
}


def costs_page(request: SignedIn) -> HttpResponse:
    selection = _selection(request)
    report = cost_report(request.user, selection)
    expanded = request.GET.get("all")
    context = {
        "report": report,
        "chart": chart(report.days, selection.since, selection.until),
        "breakdowns": [
            (
                name,
                parts if name == expanded else parts[:PARTS_SHOWN],
                0 if name == expanded else len(parts[PARTS_SHOWN:]),
            )
            for name, parts in report.by.items()
        ],
        "periods": _periods(),
        "paused": Caps.current().paused,
    }
    return render(request, "costs/report.html", context | _about(selection))


def runs_behind(request: SignedIn) -> HttpResponse:
    selection = _selection(request)
    figure: Any = request.GET["figure"] if request.GET.get("figure") in FIGURES else "spent"
    rows = shares(request.user, selection, figure)
    page = Paginator(rows, PER_PAGE).get_page(request.GET.get("page"))
    context = {
        "page": page,
        "jobs": describe(list(page)),
        "total": rows.aggregate(total=Sum("share"))["total"] or 0,
        "title": FIGURES[figure],
    }
    return render(request, "costs/runs.html", context | _about(selection))


def export(request: SignedIn) -> HttpResponse:
    return csv_response(request.user, _selection(request))


@require_POST
def switch(request: SignedIn) -> HttpResponse:
    change_caps(request.user, {"paused": "pause" in request.POST})
    return redirect("costs")


def _selection(request: SignedIn) -> Selection:
    names = {name: request.GET[name] for name in DIMENSIONS if name in request.GET}
    try:
        return parse(Selection, names | {end: request.GET[end] for end in ("since", "until") if request.GET.get(end)})
    except BadInput as refusal:
        messages.error(request, f"{refusal.detail} These are the last 30 days.")
        return parse(Selection, names)


def _about(selection: Selection) -> dict[str, Any]:
    chosen = selection.model_dump(exclude_none=True)
    return {
        "selection": selection,
        "query": urlencode(chosen),
        "narrowed": [
            (name, chosen[name], urlencode({other: chosen[other] for other in chosen if other != name}))
            for name in DIMENSIONS
            if name in chosen
        ],
    }


def _periods() -> list[tuple[str, Any, Any]]:
    today = timezone.now().date()
    first = today.replace(day=1)
    monday = today - timedelta(days=today.weekday())
    last_month = first - timedelta(days=1)
    return [
        ("Today", today, today),
        ("Last week", monday - timedelta(days=7), monday - timedelta(days=1)),
        ("30 days", today - timedelta(days=29), today),
        ("This month", first, today),
        ("Last month", last_month.replace(day=1), last_month),
        ("A year", today - timedelta(days=364), today),
    ]
