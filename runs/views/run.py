"""The run page. Everything it shows follows from its URL, so a live update is just the same page again."""

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.template.loader import select_template
from django.views.decorators.http import require_POST

from runs.hooks import RUN_PANELS
from runs.models import Caps, Job, Run, Status
from runs.models.access import may_control, may_launch
from runs.models.run import lineage
from runs.models.worker import SlowDown
from runs.money import nanos
from runs.refusal import parse
from runs.service import launching
from runs.service.adoption import is_orphan
from runs.service.progress import calls_under_way
from runs.views.common import SignedIn, find_run, refusals_as_messages
from runs.views.span_pane import span_pane
from runs.views.spending import spending
from runs.views.swarms import SwarmPages, swarm_pages
from runs.views.timeline import timeline_page
from runs.views.tree import lineage_tree

# A run of more items than this changes little in a second, so its page is fetched less often.
LONG_RUN = 10_000
LONG_RUN_DELAY = 2000


def run_page(request: SignedIn, run_id: str) -> HttpResponse:
    run = find_run(request, run_id)
    pane = span_pane(run, request.GET.get("span", ""))
    pages = swarm_pages().get(run.kind, SwarmPages())
    progress = pages.progress(run) if run.can_cancel else None
    context = {
        "run": run,
        "ancestors": Run.objects.filter(id__in=lineage(run.id)[1:]).only("label").order_by("id"),
        "may_control": may_control(request.user, run),
        "can_run_again": pages.form and not run.parent_run_id and may_launch(request.user),
        "trimmed": Job.objects.filter(id=run.root_run_id, trimmed_at__isnull=False).exists(),
        "live": run.is_active or run.held > 0 or run.status == Status.PAUSED,
        "live_delay": LONG_RUN_DELAY if progress and progress.total > LONG_RUN else None,
        "no_worker": run.is_active and is_orphan(run),
        "slow_down": SlowDown.recent() if run.is_active else None,
        "progress": progress,
        "calls": calls_under_way(run) if run.is_active else 0,
        "confirmed": run.cost - run.unconfirmed,
        "committed": run.cost + run.held,
        "expected": nanos(run.quote["expected_usd"]) if run.quote else None,
        "job_cap": Caps.current().job_usd,
        "result_template": select_template([f"swarms/{run.kind}/result.html", "runs/_output.html"]).template,
        "result": pages.result(request, run) if pages.result else {},
        "tree": lineage_tree(run, request.GET, pane.span if pane else None),
        "pane": pane,
        "timeline": timeline_page(run, request.GET),
        "panels": RUN_PANELS.collect(request, run),
        "spending": spending(run),
    }
    return render(request, "runs/run.html", context)


@require_POST
@refusals_as_messages
def cancel(request: SignedIn, run_id: str) -> HttpResponse:
    return redirect(launching.cancel(request.user, find_run(request, run_id)))


@require_POST
@refusals_as_messages
def resume(request: SignedIn, run_id: str) -> HttpResponse:
    filled_in = {name: value for name, value in request.POST.items() if value and name != "csrfmiddlewaretoken"}
    options = parse(launching.Resume, filled_in)
    return redirect(launching.resume(request.user, find_run(request, run_id), options))
