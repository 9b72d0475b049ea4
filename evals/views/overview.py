"""/evals/: what needs a look, and every suite."""

from django.core.paginator import Paginator
from django.db.models import OuterRef, Subquery
from django.http import HttpResponse
from django.shortcuts import redirect, render

from evals.access import visible_evaluations, visible_suites
from evals.models import Evaluation
from evals.service.evaluations import evaluate, for_lists, open_regressions, own_history
from evals.service.suite_files import EXAMPLE, load_suite, load_uploaded_suite
from evals.specs import EvalSpec
from evals.views.common import button
from runs.refusal import BadInput
from runs.views.common import SignedIn

PER_PAGE = 50
REGRESSIONS_SHOWN = 30


def overview(request: SignedIn) -> HttpResponse:
    latest = own_history(Evaluation.objects.filter(suite=OuterRef("id"))).values("id")[:1]
    suites = visible_suites(request.user).select_related("dataset").annotate(latest_id=Subquery(latest))
    page = Paginator(suites, PER_PAGE).get_page(request.GET.get("page"))
    shown = for_lists(visible_evaluations(request.user)).in_bulk([suite.latest_id for suite in page if suite.latest_id])
    regressions = for_lists(open_regressions(request.user))
    context = {
        "page": page,
        "rows": [(suite, shown.get(suite.latest_id)) for suite in page],
        "regressions": regressions[:REGRESSIONS_SHOWN],
        "regression_count": regressions.count(),
        "live": any(evaluation.state == "running" for evaluation in shown.values()),
    }
    return render(request, "evals/overview.html", context)


@button("evals")
def try_example(request: SignedIn) -> HttpResponse:
    recipe = EXAMPLE / "careless.toml" if "careless" in request.POST else None
    suite = load_suite(request.user, EXAMPLE / "suite.toml", recipe).suite
    return redirect(evaluate(request.user, EvalSpec(suite=suite.id)))


@button("new_suite")
def load_files(request: SignedIn) -> HttpResponse:
    if "suite" not in request.FILES:
        raise BadInput("Choose a suite file.")
    return redirect(
        load_uploaded_suite(request.user, request.FILES.getlist("suite")[0], request.FILES.getlist("files"))
    )
