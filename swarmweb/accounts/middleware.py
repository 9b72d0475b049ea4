from typing import Any

from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.http import HttpRequest


class SignInRequired(LoginRequiredMiddleware):
    """Every page needs a sign-in unless its view says otherwise. The API checks tokens itself."""

    def process_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        if request.resolver_match and request.resolver_match.namespace == "api":
            return None
        return super().process_view(request, *args, **kwargs)
