from django.contrib.auth.models import User
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import render

from runs.models import Status
from runs.models.run import SHOWN_STATUS
from runs.service.listing import find_jobs
from runs.strategies.swarm import SWARMS
from runs.views.common import SignedIn

PER_PAGE = 50


def run_list(request: SignedIn) -> HttpResponse:
    filters = {name: request.GET.get(name, "") for name in ("status", "kind", "text", "owner")}
    jobs = find_jobs(request.user, **filters | {"status": ""}).select_related("owner").defer("output")
    if filters["status"]:
        jobs = jobs.alias(shown=SHOWN_STATUS).filter(shown=filters["status"])
    context = {
        "page": Paginator(jobs, PER_PAGE).get_page(request.GET.get("page")),
        "filters": filters,
        "filtered": any(filters.values()),
        "statuses": Status.values,
        "swarms": SWARMS.values(),
        "people": User.objects.order_by("username").values_list("username", flat=True),
    }
    return render(request, "runs/list.html", context)
