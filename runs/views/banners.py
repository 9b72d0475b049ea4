from typing import Any

from django.http import HttpRequest

from runs.service.alerts import banners


def cap_banners(request: HttpRequest) -> dict[str, Any]:
    """A context processor. The template calls the function, so a fragment without banners costs no query."""
    return {"cap_banners": lambda: banners(request.user) if request.user.is_authenticated else []}
