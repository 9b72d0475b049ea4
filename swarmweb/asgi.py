import os

import django

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "swarmweb.settings")
django.setup(set_prefix=False)

from swarmweb.mcp.http import with_mcp  # noqa: E402 (it needs the models)
from swarmweb.serving import PooledHandler  # noqa: E402

application = with_mcp(PooledHandler())
