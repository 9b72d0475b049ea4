"""PostgreSQL refuses a NUL in text and a number out of range, even in a query. That is bad input, not a fault."""

from django.db import DataError
from django.http import HttpRequest, HttpResponse, HttpResponseBadRequest
from django.utils.deprecation import MiddlewareMixin

UNSTORABLE = "The request holds a value that cannot be stored, such as a NUL character."


class RefuseUnstorable(MiddlewareMixin):
    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        return HttpResponseBadRequest(UNSTORABLE, content_type="text/plain") if isinstance(error, DataError) else None
