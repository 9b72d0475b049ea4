from typing import Any

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.views.decorators.http import require_POST

from runs.forms.map import MapForm
from runs.models import Run
from runs.service.launching import launch
from runs.service.uploads import import_paths
from runs.strategies.map_reduce.plan import MapPlan, MapSpec
from runs.strategies.map_reduce.reduce import STATUSES
from runs.strategies.map_reduce.shipped import EXAMPLE_INBOX, EXAMPLE_RECIPE
from runs.views.common import SignedIn, refusals_as_messages
from runs.views.swarms import SwarmPages, add_pages

ROWS_PER_PAGE = 20
BARS_PER_BUCKET = 8


@require_POST
@refusals_as_messages
def run_example(request: SignedIn) -> HttpResponse:
    dataset = import_paths(request.user, [EXAMPLE_INBOX])
    return redirect(launch(request.user, MapSpec(dataset=dataset.id, recipe=EXAMPLE_RECIPE)))


def result(request: HttpRequest, run: Run) -> dict[str, Any]:
    if run.output is None:
        return {}
    plan = MapPlan.model_validate(run.spec)
    results = run.results.select_related("item", "child").defer("child__spec")
    if (status := request.GET.get("rows")) in STATUSES:
        results = results.filter(status=status)
    page = Paginator(results, ROWS_PER_PAGE).get_page(request.GET.get("page"))
    names = plan.recipe.field_names
    return {
        "plan": plan,
        "page": page,
        "field_names": names,
        "rows": [
            (row, plan.item_text(row.item.fields), [(row.fields or {}).get(name) for name in names]) for row in page
        ],
        "counts": [(status, run.output[status]) for status in STATUSES],
        "buckets": [
            (name, list(counts.items())[:BARS_PER_BUCKET], max(len(counts) - BARS_PER_BUCKET, 0))
            for name, counts in run.output["buckets"].items()
            if counts
        ],
    }


add_pages("map", SwarmPages(MapForm, result, [path("examples/triage/", run_example, name="run_example")]))
