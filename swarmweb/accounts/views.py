from django.contrib import auth, messages
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET

from swarmweb.accounts.models import SignInLink


@login_not_required
@never_cache
@require_GET
def use_link(request: HttpRequest, secret: str) -> HttpResponse:
    if user := SignInLink.redeem(secret):
        auth.login(request, user)
    elif not request.user.is_authenticated:
        messages.error(request, "That link has been used or has expired. Ask an admin, or run “swarmweb link”.")
        return redirect("sign_in")
    return redirect("home")


@login_not_required
def admin_sign_in(request: HttpRequest) -> HttpResponse:
    """There is one sign-in page, and it is not the admin's."""
    if request.user.is_authenticated:
        raise PermissionDenied("Only an admin may open the admin pages.")
    return redirect_to_login(request.GET.get("next", "/admin/"))
