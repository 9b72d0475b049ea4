"""Copies the SQLite store into an empty PostgreSQL database, whole or not at all."""

import os
import subprocess
import sys
from typing import Any

import psycopg
from django.apps import apps
from django.db import connection, models, transaction

from runs.engine.children import storable
from runs.refusal import BadInput
from swarmweb.backups import require_idle_sqlite, require_used_store


def move_to_postgres(url: str) -> int:
    """Returns the number of rows. The SQLite store is left as it was."""
    require_idle_sqlite()
    require_used_store()
    if not url.startswith(("postgres://", "postgresql://")):
        raise BadInput("Give the database's address as postgres://USER:PASSWORD@HOST/NAME.")
    tables = [model for model in apps.get_models(include_auto_created=True) if not model._meta.proxy]
    try:
        with psycopg.connect(url, options="-c TimeZone=UTC") as target:
            _require_unused(target)
            target.commit()
            _create_tables(url)
            target.execute("TRUNCATE " + ", ".join(model._meta.db_table for model in tables))
            # Its write lock keeps the store as it is until the last table has been read.
            with transaction.atomic():
                return sum(_copy(model, target) for model in tables)
    except psycopg.Error as error:
        raise BadInput(f"Nothing was moved. PostgreSQL said: {error}") from None


def _require_unused(target: psycopg.Connection[Any]) -> None:
    for (table,) in target.execute("SELECT to_regclass('auth_user')::text").fetchall():
        if table and target.execute("SELECT 1 FROM auth_user").fetchone():
            raise BadInput("That database is in use already. Give an empty one.")


def _create_tables(url: str) -> None:
    """Every command migrates its database first."""
    command = [sys.executable, "-P", "-m", "swarmweb", "manage", "migrate"]
    done = subprocess.run(command, env=os.environ | {"SWARMWEB_DATABASE_URL": url}, capture_output=True, text=True)
    if done.returncode:
        raise BadInput(f"Cannot create the tables: {done.stderr.strip().splitlines()[-1]}")


def _copy(model: type[models.Model], target: psycopg.Connection[Any]) -> int:
    table, key = model._meta.db_table, model._meta.pk
    columns = ", ".join(f'"{field.column}"' for field in model._meta.local_concrete_fields)
    count = 0
    with target.cursor().copy(f"COPY {table} ({columns}) FROM STDIN") as copy:
        for row in connection.connection.execute(f"SELECT {columns} FROM {table}"):
            copy.write_row([storable(value) if isinstance(value, str) else value for value in row])
            count += 1
    if isinstance(key, models.AutoField):
        for (last,) in connection.connection.execute("SELECT seq FROM sqlite_sequence WHERE name = ? AND seq", [table]):
            target.execute("SELECT setval(pg_get_serial_sequence(%s, %s), %s)", [table, key.column, last])
    target.execute(f"ANALYZE {table}")
    return count
