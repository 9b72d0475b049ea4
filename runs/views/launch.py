"""The launch page. The same POST gives a quote or, with `launch`, a run."""

from typing import Any

from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render

from runs.llm.provider import configured_provider
from runs.models.access import require_member
from runs.refusal import Refusal
from runs.service.launching import launch, launched_by_key
from runs.service.quotes import make_offer
from runs.strategies.swarm import SWARMS, Swarm
from runs.views.common import SignedIn, find_run
from runs.views.swarms import swarm_pages


def launchable_swarms() -> list[Swarm]:
    with_forms = (SWARMS[kind] for kind, pages in swarm_pages().items() if pages.form)
    return sorted(with_forms, key=lambda swarm: swarm.order)


def launch_page(request: SignedIn) -> HttpResponse:
    require_member(request.user)
    earlier = find_run(request, request.GET["again"]).root_run if "again" in request.GET else None
    kind = earlier.kind if earlier else request.GET.get("kind", "map")
    pages = swarm_pages().get(kind)
    if pages is None or pages.form is None:
        raise Http404
    context: dict[str, Any] = {"swarm": SWARMS[kind], "swarms": launchable_swarms()}
    context["has_model"] = configured_provider() is not None
    if request.method != "POST":
        form = pages.form(
            request.user, initial=pages.form.initial_from(earlier.launch) if earlier else request.GET.dict()
        )
        return render(request, "runs/launch.html", context | {"form": form})

    form = pages.form(request.user, request.POST, request.FILES)
    wants_launch, key = "launch" in request.POST, request.POST.get("launch_key", "")
    try:
        if wants_launch and (run := launched_by_key(request.user, key)):
            return redirect(run)
        if form.is_valid() and (spec := form.spec()):
            context["quote"] = make_offer(request.user, spec).quote
            if wants_launch and context["quote"].allowed:
                return redirect(launch(request.user, spec, form.cleaned_data["launch_key"]))
        elif wants_launch:
            context["problem"] = form.what_is_missing()
    except Refusal as refusal:
        if wants_launch and (run := launched_by_key(request.user, key)):  # Both clicks were under way at once.
            return redirect(run)
        context["problem"] = refusal.detail
    response = render(request, "runs/launch.html", context | {"form": form})
    form.forget_drafts()
    return response
