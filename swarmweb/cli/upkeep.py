from pathlib import Path
from typing import Annotated

import typer


def backup(file: Annotated[Path, typer.Argument(help="A new file.")]) -> None:
    """Copy the SQLite store to a file, while it is in use."""
    from django.db import connection

    from swarmweb.backups import back_up, require_used_store

    require_used_store()
    back_up(file)
    typer.echo(f"Backed up {connection.settings_dict['NAME']} to {file}: {file.stat().st_size / 1e6:,.1f} MB.")


def restore(file: Annotated[Path, typer.Argument(help="Made by `swarmweb backup`.")]) -> None:
    """Replace the SQLite store with a backup."""
    from swarmweb import backups

    typer.echo(f"Restored {file}. The store that it replaced is in {backups.restore(file)}.")


def move_to_postgres(url: Annotated[str, typer.Argument(help="postgres://... of an empty database.")]) -> None:
    """Copy the SQLite store into PostgreSQL."""
    from swarmweb import moving

    typer.echo(
        f"Copied {moving.move_to_postgres(url):,} rows. Set SWARMWEB_DATABASE_URL to that address, and start again."
    )


def upkeep() -> None:
    """Send due alerts and traces, and trim old jobs. A worker does this by itself."""
    from runs.service.alerts import send_alerts
    from runs.service.upkeep.retention import trim_old_jobs
    from runs.service.upkeep.traces import export_traces

    typer.echo(f"Alerts sent: {send_alerts()}. Traces sent: {export_traces()}. Jobs trimmed: {trim_old_jobs()}.")
