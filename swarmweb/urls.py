from django.contrib import admin
from django.contrib.auth.decorators import login_not_required
from django.db import DatabaseError
from django.http import HttpRequest, JsonResponse
from django.urls import include, path

from runs.models import Caps
from swarmweb.accounts.views import admin_sign_in
from swarmweb.api import api

admin.autodiscover()


@login_not_required
def health(request: HttpRequest) -> JsonResponse:
    try:
        Caps.objects.exists()
    except DatabaseError:
        return JsonResponse({"status": "the database is unavailable"}, status=503)
    return JsonResponse({"status": "ok"})


urlpatterns = [
    path("healthz", health),
    path("api/", api.urls),
    path("admin/login/", admin_sign_in),
    path("admin/", admin.site.urls),
    path("", include("swarmweb.accounts.urls")),
    path("", include("runs.views.urls")),
    path("evals/", include("evals.views.urls")),
]
