"""Reviewing a golden: every label beside its item, one click from its correction and its span."""

from typing import Any

from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import redirect, render

from evals.access import may_curate
from evals.forms.label import LabelForm
from evals.models import Golden, Label
from evals.service import goldens
from evals.service.misses import find_spans, trace
from evals.views.common import button, find_golden
from evals.views.items import item_texts
from runs.models import Run
from runs.refusal import Refusal
from runs.service.progress import progress
from runs.views.common import SignedIn

PER_PAGE = 25
COLUMNS_SHOWN = 8


def golden_page(request: SignedIn, golden_id: str) -> HttpResponse:
    golden = find_golden(request, golden_id)
    editable = may_curate(request.user, golden.suite) and not golden.digest
    context: dict[str, Any] = {}
    edited = golden.labels.filter(item_id=request.GET.get("edit", "").replace("\0", "")).first()
    if edited and (editable or request.method == "POST"):
        form = LabelForm(golden, edited, request.POST if request.method == "POST" else None)
        context = {"edited": edited, "form": form, "edited_text": item_texts(golden, [edited.item_id], 20_000)}
        try:
            if form.is_valid():
                goldens.correct(request.user, golden, edited.item_id, form.values())
                query = request.GET.copy()
                del query["edit"]
                return redirect(f"{request.path}?{query.urlencode()}#label-{edited.id}")
        except Refusal as refusal:
            context["problem"] = refusal.detail
    filters: dict[str, QuerySet[Label]] = {
        "all": golden.labels.all(),
        "unlabelled": golden.labels.filter(fields=None),
        "corrected": golden.labels.filter(origin=Label.Origin.CORRECTED),
    }
    shown = request.GET.get("rows", "") if request.GET.get("rows") in filters else "all"
    labels = filters[shown]
    if wanted := request.GET.get("item", "").strip().replace("\0", ""):
        labels = labels.filter(item_id=wanted)
    page = Paginator(labels.prefetch_related("corrected_by"), PER_PAGE).get_page(request.GET.get("page"))
    run = Run.objects.defer("spec", "output").filter(id=golden.run_id or "").first()
    careful = run.children.defer("spec", "output").first() if run and run.is_active else None
    context |= {
        "golden": golden,
        "suite": golden.suite,
        "run": run,
        "progress": progress(careful) if careful else None,
        "live": run and run.is_active,
        "flags": goldens.flags(golden),
        "editable": editable,
        "may_curate": may_curate(request.user, golden.suite),
        "tabs": [(name, rows.count()) for name, rows in filters.items()],
        "shown": shown,
        "page": page,
        "names": golden.compared[:COLUMNS_SHOWN],
        "rows": _rows(golden, list(page)),
    }
    return render(request, "evals/golden.html", context)


def _rows(golden: Golden, labels: list[Label]) -> list[tuple[Any, ...]]:
    texts = item_texts(golden, [label.item_id for label in labels])
    traces = [trace(label.child_id, label.cost) for label in labels]
    find_spans(traces)
    names = golden.compared[:COLUMNS_SHOWN]
    return [
        (label, texts.get(label.item_id, ""), [(label.fields or {}).get(name) for name in names], source)
        for label, source in zip(labels, traces, strict=True)
    ]


@button("golden")
def approve(request: SignedIn, golden_id: str) -> HttpResponse:
    return redirect(goldens.approve(request.user, find_golden(request, golden_id)).suite)


@button("golden")
def revise(request: SignedIn, golden_id: str) -> HttpResponse:
    return redirect(goldens.revise(request.user, find_golden(request, golden_id)))


@button("golden")
def discard(request: SignedIn, golden_id: str) -> HttpResponse:
    golden = find_golden(request, golden_id)
    goldens.discard(request.user, golden)
    return redirect(golden.suite)
