"""Brings Django up on a data folder that may be new or out of date."""

import gc
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from runs.refusal import Refusal

if TYPE_CHECKING:
    from django.db.migrations.executor import MigrationExecutor

MIGRATION_LOCK = 0x53_57_4D_49_47


def setup() -> None:
    from django.core.exceptions import ImproperlyConfigured
    from django.db import OperationalError

    try:
        _load_django()
        migrate_if_needed()
    except ImproperlyConfigured as error:
        raise Refusal("setup", str(error)) from None
    except OSError as error:
        raise Refusal("setup", f"Cannot open the data folder, which SWARMWEB_HOME sets: {error}") from None
    except OperationalError as error:
        raise Refusal("setup", f"Cannot open the database: {error}") from None


def _load_django() -> None:
    import django

    os.environ["DJANGO_SETTINGS_MODULE"] = "swarmweb.settings"
    # What start-up creates lives as long as the process, so collecting garbage among it only takes time.
    gc.disable()
    django.setup()
    gc.freeze()
    gc.enable()
    gc.set_threshold(20_000)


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
        tables = connection.introspection.table_names()
        if not tables:
            _create_tables(executor)
            return
        if WorkerProcess._meta.db_table in tables and WorkerProcess.alive().exists():
            raise Refusal("upgrade", "The database needs an upgrade, but a worker is still using it. Stop that first.")
        call_command("migrate", verbosity=0, skip_checks=True)


def _create_tables(executor: "MigrationExecutor") -> None:
    """An empty database gets today's tables at once. Replaying their history would take seconds."""
    from django.apps import apps
    from django.core.management.sql import emit_post_migrate_signal

    with executor.connection.schema_editor() as editor:
        for model in apps.get_models():
            if model._meta.managed and not model._meta.proxy:
                editor.create_model(model)
        executor.recorder.ensure_schema()
        for app, name in executor.loader.graph.nodes:
            executor.recorder.record_applied(app, name)
        emit_post_migrate_signal(0, False, executor.connection.alias)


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
