"""The list of datasets, and the pages that ask before a job or a dataset is deleted."""

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse

from runs.models import Restriction
from runs.models.access import may_change, require_control, visible_datasets
from runs.models.people import source_key
from runs.refusal import Refusal
from runs.service.upkeep import deletion
from runs.views.common import SignedIn, find_run

PER_PAGE = 50


def delete_run(request: SignedIn, run_id: str) -> HttpResponse:
    run = find_run(request, run_id)
    require_control(request.user, run)
    about = {"name": run.label, "back": run.get_absolute_url()}
    try:
        if request.method == "POST":
            deletion.delete_job(request.user, run)
            messages.success(request, "The run is deleted. What it cost is still under Costs.")
            return redirect("runs")
        deletion.check_jobs(request.user, [run])
    except Refusal as obstacle:
        return render(request, "upkeep/blocked.html", about | {"obstacle": obstacle})
    lost = "Its children, spans, results, patterns and lessons go with it, and its answers can no longer be reused."
    return render(request, "upkeep/confirm.html", about | {"lost": lost})


def datasets(request: SignedIn) -> HttpResponse:
    page = Paginator(visible_datasets(request.user).select_related("owner"), PER_PAGE).get_page(request.GET.get("page"))
    restricted = dict(Restriction.objects.filter(source__in=list(map(source_key, page))).values_list("source", "id"))
    rows = [(row, restricted.get(source_key(row)), may_change(request.user, row.owner_id)) for row in page]
    return render(request, "upkeep/datasets.html", {"page": page, "rows": rows})


def delete_dataset(request: SignedIn, dataset_id: str) -> HttpResponse:
    dataset = get_object_or_404(visible_datasets(request.user), id=dataset_id)
    deletion.require_dataset_owner(request.user, dataset)
    about = {"name": dataset, "back": reverse("datasets")}
    try:
        if request.method == "POST":
            deletion.delete_dataset(request.user, dataset, with_runs=True)
            messages.success(request, "The dataset is deleted.")
            return redirect("datasets")
        jobs = deletion.check_dataset(request.user, dataset, with_runs=True)
    except (Refusal, PermissionDenied) as obstacle:
        return render(request, "upkeep/blocked.html", about | {"obstacle": obstacle})
    lost = f"The jobs that read it go with it: {len(jobs):,}." if jobs else "No job has read it."
    return render(request, "upkeep/confirm.html", about | {"lost": lost})
