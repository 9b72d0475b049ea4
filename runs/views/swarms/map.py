from typing import Any

from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.shortcuts import redirect
from django.urls import path
from django.views.decorators.http import require_POST

from runs.forms.answer_fields import AnswerField
from runs.forms.map import MapForm
from runs.models import Run
from runs.refusal import Refusal, parse
from runs.service.corrections import Change, correct
from runs.service.downloads import download
from runs.service.launching import launch
from runs.service.progress import Progress, item_progress
from runs.service.result_table import map_plan
from runs.service.uploads import import_paths, items_being_read
from runs.strategies.map_reduce.plan import MapSpec
from runs.strategies.map_reduce.shipped import EXAMPLE_INBOX, EXAMPLE_RECIPE
from runs.views import recipes
from runs.views.common import SignedIn, find_run, refusals_as_messages
from runs.views.provisional import provisional_context
from runs.views.results import results_context, selection_in
from runs.views.swarms import SwarmPages, add_pages


@require_POST
@refusals_as_messages
def run_example(request: SignedIn) -> HttpResponse:
    dataset = import_paths(request.user, [EXAMPLE_INBOX])
    return redirect(launch(request.user, MapSpec(dataset=dataset.id, recipe=EXAMPLE_RECIPE)))


def import_progress(request: SignedIn) -> HttpResponse:
    return JsonResponse({"items": items_being_read(request.user)})


@refusals_as_messages  # type: ignore[arg-type]
def export(request: SignedIn, run_id: str, format_name: str) -> HttpResponseBase:
    return download(request, find_run(request, run_id), format_name, selection_in(request.GET))


@require_POST
@refusals_as_messages
def correction(request: SignedIn, run_id: str) -> HttpResponse:
    run = find_run(request, run_id)
    from_script = not request.accepts("text/html")
    try:
        correct(request.user, run, _change(request, run))
    except Refusal as refusal:
        if not from_script:
            raise
        return JsonResponse({"saved": False, "detail": refusal.detail})
    return JsonResponse({"saved": True}) if from_script else redirect(run)


def _change(request: SignedIn, run: Run) -> Change:
    sent = request.POST
    fields = {
        field.name: field.read(sent["value"]) if sent.get("value", "").strip() else None
        for field in AnswerField.all_in(map_plan(run).recipe.model_dump())
        if field.name == sent.get("field")
    }
    return parse(Change, {"item_id": sent.get("item_id"), "fields": fields, "use": sent.get("use")})


def _result(request: HttpRequest, run: Run) -> dict[str, Any]:
    return provisional_context(run) if run.output is None else results_context(request, run)


def _progress(run: Run) -> Progress:
    plan = map_plan(run)
    return item_progress(run, plan.total, plan.page_size)


urls = [
    path("examples/triage/", run_example, name="run_example"),
    path("imports/progress/", import_progress, name="import_progress"),
    path("runs/<slug:run_id>/results.<slug:format_name>", export, name="export"),
    path("runs/<slug:run_id>/corrections/", correction, name="correction"),
    *recipes.urls,
]
add_pages("map", SwarmPages(MapForm, _result, urls, _progress))
