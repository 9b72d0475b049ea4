"""Mounts the routers, and gives every error the same shape."""

from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied, RequestDataTooBig
from django.db import DataError
from django.http import Http404, HttpRequest, HttpResponse
from ninja import NinjaAPI, Swagger
from ninja.errors import AuthenticationError, HttpError, ValidationError

from evals.api import ROUTERS as EVALUATION_ROUTERS
from runs.api import routers
from runs.refusal import Refusal, describe_errors
from swarmweb.accounts import api as accounts
from swarmweb.unstorable import UNSTORABLE

api = NinjaAPI(
    title="Swarmweb",
    description="Get a token with `swarmweb token`. Money is a decimal string in dollars.",
    auth=accounts.TokenAuth(),
    # Swagger UI would otherwise send the schema's address to an online validator.
    docs=Swagger(settings={"validatorUrl": None, "docExpansion": "none", "defaultModelsExpandDepth": -1}),
    docs_decorator=login_required,
    urls_namespace="api",
)
api.add_router("", accounts.router)
for router in [*routers(), *EVALUATION_ROUTERS]:
    api.add_router("", router)


def _problem(request: HttpRequest, status: int, code: str, detail: str) -> HttpResponse:
    return api.create_response(request, {"code": code, "detail": detail}, status=status)


@api.exception_handler(Refusal)
def refused(request: HttpRequest, refusal: Refusal) -> HttpResponse:
    return _problem(request, 403 if refusal.code == "forbidden" else 422, refusal.code, refusal.detail)


@api.exception_handler(DataError)
def unstorable(request: HttpRequest, error: DataError) -> HttpResponse:
    return _problem(request, 422, "bad_input", UNSTORABLE)


@api.exception_handler(ValidationError)
def invalid(request: HttpRequest, error: ValidationError) -> HttpResponse:
    # A body's errors begin with "body" and the name of the view's argument, which mean nothing to the caller.
    errors = [e | {"loc": e["loc"][2 if e["loc"][0] == "body" else 1 :]} for e in error.errors]
    return _problem(request, 422, "bad_input", describe_errors(errors))


@api.exception_handler(HttpError)
def unreadable(request: HttpRequest, error: HttpError) -> HttpResponse:
    if isinstance(error.__cause__, RequestDataTooBig):
        return _problem(request, 413, "bad_input", "The request's body is larger than 10 MB.")
    return _problem(request, 422 if error.status_code == 400 else error.status_code, "bad_input", f"{error}.")


@api.exception_handler(AuthenticationError)
def unknown_token(request: HttpRequest, error: AuthenticationError) -> HttpResponse:
    return _problem(request, 401, "unauthorized", accounts.HOW_TO_AUTHORIZE)


@api.exception_handler(PermissionDenied)
def forbidden(request: HttpRequest, error: PermissionDenied) -> HttpResponse:
    return _problem(request, 403, "forbidden", str(error))


@api.exception_handler(Http404)
def not_found(request: HttpRequest, error: Http404) -> HttpResponse:
    return _problem(request, 404, "not_found", "There is nothing with that id.")
