from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from ninja import Router

from runs.api.common import ApiRequest
from runs.service.reports import answered_runs, zipped_reports
from runs.strategies.research.markdown import answer_markdown

router = Router(tags=["Research"])


@router.get("/runs/{run_id}/answer.md")
def answer(request: ApiRequest, run_id: str) -> HttpResponse:
    """A research run's answer and evidence, as Markdown."""
    run = get_object_or_404(answered_runs(request.auth), id=run_id)
    return HttpResponse(answer_markdown(run), "text/markdown; charset=utf-8")


@router.get("/reports.zip")
def reports(request: ApiRequest, run: str | None = None) -> HttpResponse:
    """The answers and reports of every research run, or of one, as a folder of Markdown by topic and date."""
    runs = answered_runs(request.auth)
    return HttpResponse(
        zipped_reports([get_object_or_404(runs, id=run)] if run else runs.iterator()), "application/zip"
    )
