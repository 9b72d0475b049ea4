from collections.abc import Callable
from typing import Any, TypeVar

from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.contrib.auth.models import User
from django.http import HttpRequest

from runs.models.access import require_member

View = TypeVar("View", bound=Callable[..., Any])


def own_account(view: View) -> View:
    """Marks a view that changes only the user's own account, which a viewer may do too."""
    view.own_account = True  # type: ignore[attr-defined]
    return view


def require_member_to_write(request: HttpRequest, user: User) -> None:
    """The services check roles themselves. This keeps a new route that forgot to from being open to viewers."""
    if request.method not in ("GET", "HEAD", "OPTIONS"):
        require_member(user)


class SignInRequired(LoginRequiredMiddleware):
    """Every page needs a sign-in unless its view says otherwise. The API checks tokens itself."""

    def process_view(self, request: HttpRequest, view_func: Any, *args: Any, **kwargs: Any) -> Any:
        if request.resolver_match and request.resolver_match.namespace == "api":
            return None
        is_public = not getattr(view_func, "login_required", True)
        if request.user.is_authenticated and not (is_public or hasattr(view_func, "own_account")):
            require_member_to_write(request, request.user)
        return super().process_view(request, view_func, *args, **kwargs)
