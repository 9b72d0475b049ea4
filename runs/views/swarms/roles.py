from typing import Any

from django.http import HttpRequest
from django.urls import path

from runs.forms.roles import RolesForm
from runs.models import Lesson, Pattern, Run
from runs.strategies.roles.plan import RolesPlan
from runs.strategies.roles.prose import REFERENCE
from runs.strategies.roles.report import CLAIMS_HEADING
from runs.views import patterns
from runs.views.swarms import SwarmPages, add_pages


def result(request: HttpRequest, run: Run) -> dict[str, Any]:
    plan = RolesPlan.model_validate(run.spec)
    children = run.children.defer("spec").order_by("position")
    if len(plan.studies) > 1:
        return {"tasks": list(children), "task_count": len(plan.studies)}
    [study] = plan.studies
    latest = {child.role: child for child in children}
    measured = {pattern.run_id: pattern for pattern in Pattern.objects.filter(study_id=run.id)}
    lineup = [(role, latest.get(role.name)) for role in study.roles]
    return {
        "study": study,
        "weight": sum(role.share for role in study.roles),
        "lineup": [(role, child, child and measured.get(child.id)) for role, child in lineup],
        "prose": run.output and _linked(run.output),
        "ratings": range(1, 6) if measured else (),
        "rating": next((pattern.rating for pattern in measured.values()), None),
        "learnt": Lesson.objects.filter(study_id=run.id).order_by("id"),
    }


def _linked(report: dict[str, Any]) -> str:
    """The page lists the claims itself, with their quotes, and each number leads to its claim."""
    prose = report["answer"].rpartition(f"\n\n{CLAIMS_HEADING}\n\n")[0] if report["claims"] else report["answer"]
    return REFERENCE.sub(lambda found: rf"[\[{found[1]}\]](#claim-{found[1]})" if found[1] else found[0], prose)


URLS = [
    path("patterns/", patterns.bank_page, name="patterns"),
    path("patterns/lessons/<int:lesson_id>/", patterns.change_lesson, name="change_lesson"),
    path("runs/<slug:run_id>/rating/", patterns.rate, name="rate_report"),
]
add_pages("roles", SwarmPages(RolesForm, result, URLS))
