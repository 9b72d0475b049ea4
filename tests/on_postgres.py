"""`python -m tests.on_postgres [pytest's arguments]` runs the suite on a PostgreSQL server of its own."""

import os
import subprocess
import sys

from tests.support.postgres import Postgres, find_pg_ctl

if not find_pg_ctl():
    sys.exit("PostgreSQL is not installed (Debian: apt-get install postgresql)")
# Each test ends by truncating every table, which with fsync takes longer than most tests.
with Postgres(fsync="off") as postgres:
    environment = os.environ | {"TEST_DATABASE_URL": postgres.new_database()}
    sys.exit(subprocess.run([sys.executable, "-m", "pytest", *sys.argv[1:]], env=environment).returncode)
