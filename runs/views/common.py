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


def refusals_as_messages(view: View) -> View:
    """For buttons: a refusal leads back to the run, or to the home page, and is shown there."""

    @wraps(view)
    def guarded(request: HttpRequest, **kwargs: Any) -> HttpResponse:
        try:
            return view(request, **kwargs)
        except Refusal as refusal:
            messages.error(request, refusal.detail)
            return redirect("run", kwargs["run_id"]) if "run_id" in kwargs else redirect("home")

    return guarded
