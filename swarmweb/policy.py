"""The content security policy: a page runs only Swarmweb's own files, and loads nothing from another host."""

from django.http import HttpRequest, HttpResponse
from django.utils.deprecation import MiddlewareMixin

STRICT = {
    "default-src": "'none'",
    "script-src": "'self'",
    "style-src": "'self'",
    "img-src": "'self' data:",
    "font-src": "'self'",
    "connect-src": "'self'",
    "form-action": "'self'",
    "base-uri": "'none'",
    "frame-ancestors": "'none'",
}
# The admin's theme is written in Alpine, which compiles its attributes, and it has <style> elements.
ADMIN = STRICT | {"script-src": "'self' 'unsafe-eval'", "style-src": "'self' 'unsafe-inline'"}


class ContentSecurityPolicy(MiddlewareMixin):
    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        policy = ADMIN if request.resolver_match and request.resolver_match.namespace == "admin" else STRICT
        response["Content-Security-Policy"] = "; ".join(f"{name} {sources}" for name, sources in policy.items())
        return response
