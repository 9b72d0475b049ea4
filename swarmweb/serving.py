"""Django over ASGI, with each request passing through its middleware and its view on one pooled thread.

Django's own handler changes threads twice for each middleware and opens a database connection for each request,
which together took longer than most views. Streamed replies are still sent from the event loop, and hold no thread.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from asgiref.sync import async_to_sync, sync_to_async
from django.conf import settings
from django.core.handlers.asgi import ASGIHandler
from django.db import connection
from django.http import HttpRequest, HttpResponseBase
from servestatic.middleware import ServeStaticMiddleware

THREADS = 16
Respond = Callable[[HttpRequest], HttpResponseBase]


class PooledHandler(ASGIHandler):
    def __init__(self) -> None:
        self.load_middleware(is_async=False)
        self._threads = ThreadPoolExecutor(THREADS, "request")

    async def get_response_async(self, request: HttpRequest) -> Any:
        return await sync_to_async(self._respond, thread_sensitive=False, executor=self._threads)(request)

    def _respond(self, request: HttpRequest) -> HttpResponseBase:
        if connection.connection and not connection.is_usable():
            connection.close()
        response = self.get_response(request)
        if response.status_code >= 400:  # A query that an error cut short would keep SQLite reading the past.
            connection.close()
        return response


def static_files(respond: Respond) -> Respond:
    """ServeStatic's middleware is async only. This keeps every other request from changing threads to pass it."""
    serve = async_to_sync(ServeStaticMiddleware(sync_to_async(respond)))
    return lambda request: (serve if request.path.startswith(settings.STATIC_URL) else respond)(request)
