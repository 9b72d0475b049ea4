"""The product's settings on a scratch folder. TEST_DATABASE_URL runs the suite on PostgreSQL instead."""

import atexit
import os
import shutil
import tempfile

for name in [name for name in os.environ if name.startswith(("ANTHROPIC_", "SWARMWEB_"))]:
    del os.environ[name]
os.environ["SWARMWEB_HOME"] = tempfile.mkdtemp(prefix="swarmweb-test-")
os.environ["SWARMWEB_DATABASE_URL"] = os.environ.get("TEST_DATABASE_URL", "")
atexit.register(shutil.rmtree, os.environ["SWARMWEB_HOME"], ignore_errors=True)

from swarmweb.settings import *  # noqa: E402, F403
from swarmweb.settings import DATABASE_URL, DATABASES, HOME  # noqa: E402

# On disk, because a worker's threads have connections of their own.
if not DATABASE_URL:
    DATABASES["default"]["TEST"] = {"NAME": str(HOME / "test.sqlite3")}
    DATABASES["default"]["OPTIONS"]["init_command"] += "; PRAGMA synchronous=OFF"  # No test cuts the power.
QUEUE_URL = f"sqlite:///{HOME / 'huey.sqlite3'}"
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
