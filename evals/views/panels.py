"""What evaluations add to a run's page."""

from django.template.loader import render_to_string

from evals.access import visible_evaluations, visible_goldens
from evals.service.suites import can_become_suite
from runs.models import Run
from runs.models.access import may_launch
from runs.views.common import SignedIn


def run_panel(request: SignedIn, run: Run) -> list[str]:
    if can_become_suite(run):
        context: dict[str, object] = {"run": run} if may_launch(request.user) else {}
    elif (kind := run.root_run.kind if run.parent_run_id else run.kind) == "eval":
        context = {"evaluation": visible_evaluations(request.user).defer("findings").filter(id=run.root_run_id).first()}
    elif kind == "golden":
        context = {"golden": visible_goldens(request.user).filter(id=run.root_run_id).first()}
    else:
        return []
    return [render_to_string("evals/_run_panel.html", context, request)] if any(context.values()) else []
