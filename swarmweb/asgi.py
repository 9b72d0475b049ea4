import os

from django.core.asgi import get_asgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "swarmweb.settings")
_django = get_asgi_application()

from swarmweb.mcp.http import with_mcp  # noqa: E402 (it needs the models)

application = with_mcp(_django)
