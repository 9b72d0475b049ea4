"""Backup and restore of the SQLite store, through SQLite's own online backup."""

import os
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from django.conf import settings
from django.contrib.auth.models import User
from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.utils import timezone

from runs.engine import control
from runs.models import Budget, Caps, Run, WorkerProcess
from runs.models.run import ACTIVE
from runs.refusal import BadInput
from runs.tasks import changing_runs
from swarmweb.startup import migrate_if_needed

RESTORED = "This job was under way when the backup was made. Resuming pays again for what it did after that."


def back_up(target: Path) -> None:
    """One moment's copy, made while workers go on writing. The file appears only when it is whole."""
    store = _store()
    if target.exists():
        raise BadInput(f"{target} exists already. A backup never overwrites a file.")
    try:
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".backup-") as folder:
            draft = Path(folder) / "draft"
            draft.touch(mode=0o600)
            with closing(sqlite3.connect(draft)) as copy:
                store.backup(copy)
                copy.execute("PRAGMA journal_mode=DELETE")
            draft.rename(target)
    except (OSError, sqlite3.Error) as error:
        raise BadInput(f"Cannot write {target}: {getattr(error, 'strerror', error)}.") from None


def restore(backup: Path) -> Path:
    """Returns where the store that it replaced was saved."""
    require_idle_sqlite()
    replaced = settings.HOME / f"before-restore-{timezone.now():%Y%m%d-%H%M%S}-{os.getpid()}.sqlite3"
    budgets = list(Budget.objects.all())
    try:
        with closing(sqlite3.connect(f"{backup.resolve().as_uri()}?mode=ro", uri=True)) as source:
            _check(source, backup)
            back_up(replaced)
            source.backup(_store())
    except sqlite3.Error as error:
        raise BadInput(f"Cannot read {backup} as a Swarmweb backup: {error}.") from None
    with connection.cursor() as cursor:
        cursor.execute(f"DELETE FROM {WorkerProcess._meta.db_table}")
    migrate_if_needed()
    with changing_runs() as tx:
        _keep_what_was_spent(budgets)
        roots = Run.objects.filter(parent_run=None)
        roots.exclude(pinned_to="").update(pinned_to="")
        for root_id in list(roots.filter(status__in=ACTIVE).values_list("id", flat=True)):
            control.pause(tx, root_id, RESTORED)
    return replaced


def require_used_store() -> None:
    """Any command makes an empty store, so one that is run without SWARMWEB_HOME, as by cron, would copy that."""
    if not User.objects.exists():
        raise BadInput(f"The store in {settings.HOME} has never been used. Set SWARMWEB_HOME as the server has it.")


def require_idle_sqlite() -> None:
    _store()
    if WorkerProcess.alive().exists():
        raise BadInput("A worker is using this store. Stop the server and every worker first.")


def _store() -> sqlite3.Connection:
    if connection.vendor != "sqlite":
        raise BadInput("This command is for the SQLite store. On PostgreSQL, use pg_dump and pg_restore.")
    connection.ensure_connection()
    return connection.connection


def _check(source: sqlite3.Connection, backup: Path) -> None:
    if source.execute("PRAGMA integrity_check(1)").fetchone() != ("ok",):
        raise BadInput(f"{backup} is damaged.")
    source.execute("SELECT id FROM runs_caps")
    if set(source.execute("SELECT app, name FROM django_migrations")) - set(MigrationLoader(None).disk_migrations):
        raise BadInput(f"{backup} was made by a newer Swarmweb. Upgrade first.")


def _keep_what_was_spent(before: list[Budget]) -> None:
    """The provider does not forget what was spent after the backup, so the day's and months' caps must not."""
    for old in before:
        budget, _ = Budget.objects.get_or_create(id=old.id, defaults={"cap": Caps.current().for_budget(old.id)})
        Budget.objects.filter(id=old.id).update(spent=max(budget.spent, old.spent + old.held))
