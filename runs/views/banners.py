from typing import Any, cast

from django.contrib.auth.models import User
from django.http import HttpRequest

from runs.service.alerts import banners


def cap_banners(request: HttpRequest) -> dict[str, Any]:
    """A context processor. The template calls the function, so a fragment without banners costs no query."""
    return {"cap_banners": lambda: banners(cast(User, request.user))}
