"""Brings Django up on a data folder that may be new or out of date."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from runs.refusal import Refusal

MIGRATION_LOCK = 0x53_57_4D_49_47


def setup() -> None:
    import django

    os.environ["DJANGO_SETTINGS_MODULE"] = "swarmweb.settings"
    django.setup()
    migrate_if_needed()


def manage(arguments: list[str]) -> None:
    from django.core.management import execute_from_command_line

    os.environ["DJANGO_SETTINGS_MODULE"] = "swarmweb.settings"
    # These two are for whoever is changing the models, and must not apply half-written migrations first.
    if arguments and arguments[0] not in ("makemigrations", "showmigrations"):
        setup()
    execute_from_command_line(["swarmweb manage", *arguments])


def migrate_if_needed() -> None:
    from django.conf import settings
    from django.core.management import call_command
    from django.db import connection
    from django.db.migrations.executor import MigrationExecutor

    from runs.models import WorkerProcess
    from swarmweb.home import setup_lock

    with setup_lock(settings.HOME), _only_one_host():
        executor = MigrationExecutor(connection)
        if not executor.migration_plan(executor.loader.graph.leaf_nodes()):
            return
        if WorkerProcess._meta.db_table in connection.introspection.table_names() and WorkerProcess.alive().exists():
            raise Refusal("upgrade", "The database needs an upgrade, but a worker is still using it. Stop that first.")
        call_command("migrate", verbosity=0, skip_checks=True)


@contextmanager
def _only_one_host() -> Iterator[None]:
    """Hosts that share a PostgreSQL database share no folder to keep a lock in."""
    from django.db import connection

    if connection.vendor != "postgresql":
        yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [MIGRATION_LOCK])
        try:
            yield
        finally:
            cursor.execute("SELECT pg_advisory_unlock(%s)", [MIGRATION_LOCK])
