from django.http import HttpResponse
from django.shortcuts import render
from django.utils import timezone

from runs.llm.provider import configured_provider
from runs.models import Budget, Caps, Job
from runs.models.access import visible_projects
from runs.models.budget import budget_ids
from runs.service.listing import find_jobs
from runs.views.common import SignedIn
from runs.views.launch import launchable_swarms

RECENT = 8


def home(request: SignedIn) -> HttpResponse:
    caps = Caps.current()
    ids = budget_ids(request.user.id, timezone.now().date())
    budgets = Budget.objects.in_bulk(ids)
    day, month = (budgets.get(budget_id) or Budget(cap=caps.for_budget(budget_id)) for budget_id in ids)
    context = {
        "runs": find_jobs(request.user).select_related("owner").defer("output")[:RECENT],
        "budgets": [("Everyone, today", day), ("You, this month", month)],
        "swarms": launchable_swarms(),
        "is_new": not Job.objects.filter(owner=request.user)[RECENT:].exists(),
        "has_project": visible_projects(request.user).exists(),
        "has_model": configured_provider() is not None,
    }
    return render(request, "home.html", context)
