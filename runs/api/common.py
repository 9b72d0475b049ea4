from django.contrib.auth.models import User
from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Field, Schema
from ninja.pagination import LimitOffsetPagination, paginate

from runs.models import Run
from runs.models.access import visible_runs


class ApiRequest(HttpRequest):
    auth: User


class Problem(Schema):
    code: str
    detail: str


class Paging(LimitOffsetPagination):
    class Input(LimitOffsetPagination.Input):
        limit: int = Field(100, ge=1, le=1000)
        offset: int = Field(0, ge=0, le=10**9)


paged = paginate(Paging)


def find_run(request: ApiRequest, run_id: str) -> Run:
    return get_object_or_404(visible_runs(request.auth), id=run_id)
