"""A suite's page, its form, and its two launches."""

from typing import Any

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render

from evals.access import may_curate, require_curator, visible_evaluations
from evals.forms.launches import EvaluateForm, SequentialForm, SuiteLaunchForm
from evals.forms.suite import SuiteForm
from evals.service import goldens, label_tables, suites
from evals.service.evaluations import evaluate, for_lists
from evals.specs import EvalSpec
from evals.views.common import button, find_suite
from evals.views.plots import history_plot, quality_cost_plot
from runs.models import Run, Status
from runs.models.access import require_member, visible_runs
from runs.refusal import BadInput, Refusal, parse
from runs.service.launching import launch
from runs.service.quotes import make_offer
from runs.service.uploads import import_files
from runs.views.common import SignedIn, find_run

PER_PAGE = 25
PLOTTED = 40
GOLDENS_SHOWN = 10
RECENT_RUNS = 20


def suite_page(request: SignedIn, suite_id: str) -> HttpResponse:
    suite = find_suite(request, suite_id)
    evaluations = for_lists(visible_evaluations(request.user).filter(suite=suite))
    page = Paginator(evaluations.select_related("golden"), PER_PAGE).get_page(request.GET.get("page"))
    scored = list(evaluations.filter(verdict__in=["pass", "regression"])[:PLOTTED])
    golden = suite.golden
    plotted = [one for one in reversed(scored) if not one.is_comparison]
    maps = (
        visible_runs(request.user).filter(parent_run=None, kind="map", status=Status.DONE).only("label", "created_at")
    )
    context = {
        "suite": suite,
        "golden": golden,
        "flags": goldens.flags(golden) if golden else [],
        "goldens": suite.goldens.all()[:GOLDENS_SHOWN],
        "page": page,
        "scored": scored,
        "runs": maps.order_by("-created_at")[:RECENT_RUNS] if suite.kind == "map" else Run.objects.none(),
        "history": history_plot([one for one in plotted if not one.variant]),
        "frontier": quality_cost_plot([one for one in plotted if golden and one.golden_id == golden.id], golden),
        "may_curate": may_curate(request.user, suite),
        "live": any(evaluation.state == "running" for evaluation in page),
    }
    return render(request, "evals/suite.html", context)


def suite_form(request: SignedIn, suite_id: str | None = None) -> HttpResponse:
    require_member(request.user)
    suite, initial = find_suite(request, suite_id) if suite_id else None, {}
    if suite:
        require_curator(request.user, suite)
        initial = suite.spec | suites.spec_of(suite).model_dump() | {"project": suite.project and suite.project.name}
    sent = (request.POST, request.FILES) if request.method == "POST" else ()
    form, problem = SuiteForm(request.user, suite, *sent, initial=initial), ""
    try:
        if form.is_valid():
            return redirect(suites.save_suite(request.user, form.spec(), suite))
    except Refusal as refusal:
        problem = refusal.detail
    return render(request, "evals/suite_form.html", {"form": form, "suite": suite, "problem": problem})


def evaluate_page(request: SignedIn, suite_id: str) -> HttpResponse:
    return _launch_page(request, suite_id, EvaluateForm, "evaluation")


def sequential_page(request: SignedIn, suite_id: str) -> HttpResponse:
    require_curator(request.user, find_suite(request, suite_id))
    return _launch_page(request, suite_id, SequentialForm, "golden")


def _launch_page(request: SignedIn, suite_id: str, form_type: type[SuiteLaunchForm], then: str) -> HttpResponse:
    """The same POST gives a quote or, with `launch`, a run. What it makes has the run's id."""
    require_member(request.user)
    suite = find_suite(request, suite_id)
    form = form_type(suite, request.user, request.POST if request.method == "POST" else None)
    context: dict[str, Any] = {"suite": suite, "form": form}
    try:
        if form.is_valid() and (spec := form.spec()):
            context["quote"] = make_offer(request.user, spec).quote
            if "launch" in request.POST and context["quote"].allowed:
                return redirect(then, launch(request.user, spec, form.cleaned_data["launch_key"]).id)
    except Refusal as refusal:
        context["problem"] = refusal.detail
    return render(request, f"evals/launch_{form.kind}.html", context)


@button("run")
def from_run(request: SignedIn, run_id: str) -> HttpResponse:
    return redirect(suites.suite_from_run(request.user, find_run(request, run_id)))


@button("suite")
def import_labels(request: SignedIn, suite_id: str) -> HttpResponse:
    suite = find_suite(request, suite_id)
    require_curator(request.user, suite)
    if run_id := request.POST.get("run"):
        return redirect(goldens.adopt_run(request.user, suite, find_run(request, run_id)))
    if "labels" not in request.FILES:
        raise BadInput("Choose a file of labels.")
    labels = import_files(request.user, request.FILES.getlist("labels"))
    try:
        return redirect(label_tables.import_labels(request.user, suite, labels, is_scratch=True))
    finally:
        labels.delete()


@button("suite")
def compare(request: SignedIn, suite_id: str) -> HttpResponse:
    finished, against = request.POST.get("finished"), request.POST.get("against")
    if not finished or finished == against:
        raise BadInput("Choose two different things to compare.")
    spec = parse(
        EvalSpec, {"suite": find_suite(request, suite_id).id, "finished": finished, "against": against or None}
    )
    return redirect(evaluate(request.user, spec))


@button("suite")
def delete(request: SignedIn, suite_id: str) -> HttpResponse:
    suites.delete_suite(request.user, find_suite(request, suite_id))
    return redirect("evals")
