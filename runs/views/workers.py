"""Who is doing the work, and how much is waiting."""

from django.db.models import Count
from django.http import HttpResponse
from django.shortcuts import render
from django.utils import timezone

from runs.models import Run, WorkerProcess
from runs.models.access import visible_runs
from runs.models.worker import SlowDown
from runs.tasks import shared_queue
from runs.views.common import SignedIn


def workers_page(request: SignedIn) -> HttpResponse:
    ready = Run.objects.filter(ready_at__lte=timezone.now(), status__in=("queued", "waiting"))
    oldest = visible_runs(request.user).filter(id__in=ready.values("id")).defer("spec", "output").order_by("created_at")
    context = {
        "live": True,
        "workers": WorkerProcess.alive().order_by("started_at"),
        "tasks": shared_queue().depth(),
        "ready": ready.count(),
        "gated": Run.objects.filter(gated=True).aggregate(count=Count("parent_run_id"))["count"],
        "oldest": oldest.first(),
        "slow_down": SlowDown.recent(),
    }
    return render(request, "runs/workers.html", context)
