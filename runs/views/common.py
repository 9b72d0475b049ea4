from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib import messages
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from runs.models import Run
from runs.models.access import visible_runs
from runs.refusal import Refusal

View = Callable[..., HttpResponse]


class SignedIn(HttpRequest):
    user: User


def find_run(request: SignedIn, run_id: str) -> Run:
    return get_object_or_404(visible_runs(request.user), id=run_id)


def refusals_as_messages(view: View, page: str = "") -> View:
    """For buttons: a refusal is shown on `page`, or else on the run's page or the home page."""

    @wraps(view)
    def guarded(request: HttpRequest, **kwargs: Any) -> HttpResponse:
        try:
            return view(request, **kwargs)
        except Refusal as refusal:
            messages.error(request, refusal.detail)
            if page:
                return redirect(page, **kwargs)
            return redirect("run", kwargs["run_id"]) if "run_id" in kwargs else redirect("home")

    return guarded
