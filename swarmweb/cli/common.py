from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any

import typer

REFUSED = 2

Json = Annotated[bool, typer.Option("--json", help="Print the final run object alone on stdout.")]
Cap = Annotated[str | None, typer.Option(metavar="USD", help="The most to spend. Default: the job cap.")]


def command(function: Callable[..., None]) -> Callable[..., None]:
    """Sets up the data folder first, and turns a refusal into a message and exit code 2."""

    @wraps(function)
    def run(*args: Any, **kwargs: Any) -> None:
        from django.core.exceptions import PermissionDenied
        from django.db import OperationalError

        from runs.refusal import Refusal
        from swarmweb.startup import setup

        try:
            try:
                setup()
            except (OSError, OperationalError) as error:
                raise Refusal("setup", f"Cannot open the data folder or the database: {error}") from None
            function(*args, **kwargs)
        except Refusal as refusal:
            typer.echo(f"Refused ({refusal.code}): {refusal.detail}", err=True)
            raise typer.Exit(REFUSED) from None
        except PermissionDenied as denied:
            typer.echo(f"Refused (forbidden): {denied}", err=True)
            raise typer.Exit(REFUSED) from None

    return run
