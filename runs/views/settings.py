"""The settings page: how this installation is set up, and a check of its provider."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render

from runs.llm.provider import configured_provider
from runs.models import Run
from runs.models.access import require_admin
from runs.models.fields import new_id
from runs.refusal import Refusal
from runs.service import doctor
from runs.service.quotes import make_offer
from runs.strategies.check.quote import CheckSpec
from runs.views.common import SignedIn

CHECKS = {"connection": doctor.CONNECTION, "features": CheckSpec()}


def settings_page(request: SignedIn) -> HttpResponse:
    require_admin(request.user)
    if request.method == "POST":
        which = "features" if "features" in request.POST else "connection"
        try:
            doctor.start_check(request.user, CHECKS[which], request.POST.get(which, ""))
        except Refusal as refusal:
            messages.error(request, refusal.detail)
        return redirect("settings")
    has_model = configured_provider() is not None
    check = Run.objects.filter(kind="check", parent_run=None).order_by("-created_at").first()
    context = {
        "setup": doctor.examine_setup(),
        "has_model": has_model,
        "quotes": {name: make_offer(request.user, spec).quote for name, spec in CHECKS.items() if has_model},
        "launch_key": new_id(),
        "check": check,
        "probes": doctor.findings_of(check) if check else [],
        "live": check and check.is_active,
    }
    return render(request, "settings/page.html", context)
