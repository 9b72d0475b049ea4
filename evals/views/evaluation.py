"""An evaluation's page: the verdict, the figures, what changed, the rankings, and each miss."""

from typing import Any, get_args

from django.core.paginator import Paginator
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render

from evals.access import may_curate, visible_evaluations
from evals.models import Evaluation
from evals.scoring.report import CAUSES, Report
from evals.service import evaluations, reports
from evals.service.differences import differences_from_baseline
from evals.service.figures import figures_of
from evals.service.goldens import flags
from evals.service.misses import explain, missed_cases
from evals.service.shapes import notes_on
from evals.service.suite_files import is_example
from evals.views.common import button, find_evaluation
from evals.views.confusion import confusion_table
from evals.views.items import item_texts
from evals.views.plots import history_plot, quality_cost_plot
from runs.models import Run, Status
from runs.models.access import may_control
from runs.refusal import Refusal
from runs.service.adoption import is_orphan
from runs.service.progress import progress
from runs.views.common import SignedIn

PER_PAGE = 25
PLOTTED = 40


def evaluation_page(request: SignedIn, evaluation_id: str) -> HttpResponse:
    evaluation = find_evaluation(request, evaluation_id)
    suite, variants = evaluation.suite, evaluations.variants_beside(evaluation)
    running = any(one.state == "running" for one in [evaluation, *variants])
    job = Run.objects.defer("spec", "output").filter(id=evaluation.run_id or "").first()
    context: dict[str, Any] = {
        "evaluation": evaluation,
        "suite": suite,
        "report": evaluation.report,
        "variants": variants,
        "cheapest": evaluations.cheapest_passing(variants),
        "notes": notes_on(evaluation, variants),
        "flags": flags(evaluation.golden),
        "may_curate": may_curate(request.user, suite),
        "is_example": is_example(suite),
        "has_run": bool(job),
        "may_resume": job and job.can_resume and may_control(request.user, job),
        # A job that an outage paused goes on by itself.
        "live": running or (job and job.status == Status.PAUSED),
    }
    if (run := evaluation.unscored_run) and run.is_active:
        working = run.children.filter(status__in=[Status.RUNNING, Status.WAITING]).defer("spec", "output").first()
        context |= {"working": working, "progress": working and progress(working), "run": run}
        context["may_cancel"] = may_control(request.user, run)
        context["no_worker"] = is_orphan(run)
    if report := evaluation.report:
        context |= _findings(request, evaluation, report)
    return render(request, "evals/evaluation.html", context)


def _findings(request: SignedIn, evaluation: Evaluation, report: Report) -> dict[str, Any]:
    cause = request.GET.get("cause", "") if request.GET.get("cause") in report.causes else ""
    page = Paginator(missed_cases(evaluation, cause), PER_PAGE).get_page(request.GET.get("page"))
    misses = explain(evaluation, page)
    ranked = (placed.item_id for column in report.top_lists.values() for placed in column)
    texts = item_texts(evaluation.golden, {*ranked, *(miss.item_id for miss in misses)})
    tables = report.metrics.confusion
    field = request.GET.get("field", "") if request.GET.get("field") in tables else next(iter(tables), "")
    others = visible_evaluations(request.user).filter(suite=evaluation.suite_id, is_comparison=False)
    plotted = list(evaluations.for_lists(others.filter(verdict__in=["pass", "regression"]))[:PLOTTED])[::-1]
    comparable = [one for one in plotted if one.golden_id == evaluation.golden_id]
    return {
        "figures": figures_of(report),
        "differences": differences_from_baseline(evaluation),
        "top_lists": [
            (name, [(placed, texts.get(placed.item_id, "")) for placed in column])
            for name, column in report.top_lists.items()
        ],
        "cause": cause,
        "causes": [(name, count, CAUSES[name]) for name, count in report.causes.items()],
        "page": page,
        "misses": [(miss, reports.describe(miss), texts.get(miss.item_id, "")) for miss in misses],
        "field": field,
        "fields": list(tables),
        "confusion": confusion_table(tables[field]) if field else None,
        "history": history_plot([one for one in plotted if not one.variant], evaluation),
        "frontier": quality_cost_plot(comparable, evaluation.golden, evaluation),
    }


def download(request: SignedIn, evaluation_id: str, name: str) -> HttpResponse:
    if name not in get_args(reports.FileName):
        raise Http404
    try:
        return reports.as_download(find_evaluation(request, evaluation_id), name)
    except Refusal:
        raise Http404 from None


@button("evaluation")
def accept(request: SignedIn, evaluation_id: str) -> HttpResponse:
    return redirect(evaluations.accept(request.user, find_evaluation(request, evaluation_id)))


@button("evaluation")
def dismiss(request: SignedIn, evaluation_id: str) -> HttpResponse:
    evaluation = find_evaluation(request, evaluation_id)
    return redirect(evaluations.dismiss(request.user, evaluation, request.POST.get("note", "")))
