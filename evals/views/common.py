from collections.abc import Callable

from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_POST

from evals.access import visible_evaluations, visible_goldens, visible_suites
from evals.models import Evaluation, Golden, Suite
from runs.views.common import SignedIn, View, refusals_as_messages


def find_suite(request: SignedIn, suite_id: str) -> Suite:
    return get_object_or_404(visible_suites(request.user).select_related("dataset"), id=suite_id)


def find_golden(request: SignedIn, golden_id: str) -> Golden:
    return get_object_or_404(visible_goldens(request.user), id=golden_id)


def find_evaluation(request: SignedIn, evaluation_id: str) -> Evaluation:
    return get_object_or_404(visible_evaluations(request.user), id=evaluation_id)


def button(page: str) -> Callable[[View], View]:
    """For a POST that has no form of its own: a refusal is shown on the page that the button is on."""
    return lambda view: require_POST(refusals_as_messages(view, page))
