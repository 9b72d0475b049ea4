"""/mcp, beside Django. It takes the API's tokens and the site's host names."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import cache
from io import BytesIO
from typing import TYPE_CHECKING, Any

from django.conf import settings
from django.core.exceptions import DisallowedHost
from django.core.handlers.asgi import ASGIHandler, ASGIRequest
from django.db import connection
from django.http import HttpResponse, HttpResponseNotAllowed, JsonResponse

from swarmweb.accounts.api import HOW_TO_AUTHORIZE
from swarmweb.accounts.models import ApiToken
from swarmweb.mcp.caller import Caller

if TYPE_CHECKING:
    from mcp.server.mcpserver import MCPServer

PATH = "/mcp"
CALLER = "swarmweb.caller"


def with_mcp(django: ASGIHandler) -> Callable[[Any, Any, Any], Awaitable[None]]:
    async def application(scope: Any, receive: Any, send: Any) -> None:
        if scope["type"] != "http" or scope["path"].rstrip("/") != PATH:
            await django(scope, receive, send)
        elif isinstance(admitted := await asyncio.to_thread(_admit, ASGIRequest(scope, BytesIO())), HttpResponse):
            await django.send_response(admitted, send)
        else:
            await _serve(scope | {"path": PATH, CALLER: admitted}, receive, send)

    return application


def _admit(request: ASGIRequest) -> Caller | HttpResponse:
    try:
        host = request.get_host()
    except DisallowedHost:
        return _problem(421, "bad_host", "This host name is not in SWARMWEB_ALLOWED_HOSTS.")
    if (origin := request.headers.get("Origin")) and origin.partition("://")[2] != host:
        return _problem(403, "forbidden", "A page on another site may not use this server.")
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    try:
        user = ApiToken.user_for(token.strip()) if scheme.lower() == "bearer" else None
    finally:
        connection.close()
    if user is None:
        refusal = _problem(401, "unauthorized", HOW_TO_AUTHORIZE)
        refusal["WWW-Authenticate"] = 'Bearer error="invalid_token"'
        return refusal
    if request.method != "POST":
        # A GET would open a stream that never says anything, and would outlast its token.
        return HttpResponseNotAllowed(["POST"])
    return Caller(user, f"{request.scheme}://{host}")


async def _serve(scope: Any, receive: Any, send: Any) -> None:
    """No session outlives its request, so any number of web processes can answer, and none needs a lifespan."""
    server = await asyncio.to_thread(_server)
    from mcp.server.transport_security import TransportSecuritySettings

    already_checked = TransportSecuritySettings(enable_dns_rebinding_protection=False)
    app = server.streamable_http_app(
        stateless_http=True,
        json_response=True,
        transport_security=already_checked,
        max_request_body_size=settings.DATA_UPLOAD_MAX_MEMORY_SIZE,
    )
    async with app.router.lifespan_context(app):
        await app(scope, receive, send)


@cache
def _server() -> "MCPServer":
    """The SDK takes a second to import, so that waits for the first client, and happens off the event loop."""
    from swarmweb.mcp.server import build_server

    return build_server(lambda ctx: ctx.request_context.request.scope[CALLER])  # type: ignore[union-attr]


def _problem(status: int, code: str, detail: str) -> HttpResponse:
    return JsonResponse({"code": code, "detail": detail}, status=status)
