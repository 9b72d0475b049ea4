from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import path
from django.utils.http import content_disposition_header

from runs.forms.research import ResearchForm
from runs.models import Run, Snapshot
from runs.service.progress import progress
from runs.service.reports import answered_runs, name_of, zipped_reports
from runs.service.research_figures import figures
from runs.strategies.research.evidence import named_gaps, reading_of, stored_readings
from runs.strategies.research.findings import Findings
from runs.strategies.research.markdown import answer_markdown
from runs.strategies.research.plan import Assignment, ResearchPlan
from runs.views.common import SignedIn
from runs.views.swarms import SwarmPages, add_pages


def download_answer(request: SignedIn, run_id: str) -> HttpResponse:
    run = get_object_or_404(answered_runs(request.user), id=run_id)
    return _download(answer_markdown(run).encode(), f"{name_of(run.label)}.md", "text/markdown; charset=utf-8")


def download_reports(request: SignedIn) -> HttpResponse:
    runs, run_id = answered_runs(request.user), request.GET.get("run")
    chosen = [get_object_or_404(runs, id=run_id)] if run_id else runs.iterator()
    return _download(zipped_reports(chosen), "reports.zip", "application/zip")


def _download(data: bytes, name: str, content_type: str) -> HttpResponse:
    return HttpResponse(
        data, content_type, headers={"Content-Disposition": content_disposition_header(True, name) or ""}
    )


def result(request: HttpRequest, run: Run) -> dict[str, Any]:
    readings = stored_readings(run)
    context = {"plan": ResearchPlan.model_validate(run.spec), "readings": readings}
    if run.output is None:
        return context
    findings = Findings.model_validate(run.output)
    cited = {citation.path for claim in findings.claims for citation in claim.citations}
    return context | {
        "findings": findings,
        "paragraphs": [
            (paragraph.text, [(number, findings.claims[number - 1]) for number in paragraph.claims])
            for paragraph in findings.paragraphs
        ],
        "files": [(path, path in cited) for path in findings.files],
        "can_open": Snapshot.objects.filter(id=findings.snapshot_id).exists(),
        "had_no_gap": all(reading.wave == 1 for reading in readings) and not named_gaps(readings),
        "figures": figures(run),
    }


def reader_result(request: HttpRequest, run: Run) -> dict[str, Any]:
    task = Assignment.model_validate(run.spec)
    return {"task": task, "report": reading_of(task, run).report}


urls = [
    path("runs/<slug:run_id>/answer.md", download_answer, name="research_answer"),
    path("reports.zip", download_reports, name="research_reports"),
]
add_pages("research", SwarmPages(ResearchForm, result, urls, lambda run: progress(run, "readers")))
add_pages("reader", SwarmPages(result=reader_result))
