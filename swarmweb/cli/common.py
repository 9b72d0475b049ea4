from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Annotated, Any

import typer

REFUSED = 2

Json = Annotated[bool, typer.Option("--json", help="Print the final run object alone on stdout.")]
Cap = Annotated[
    str | None,
    typer.Option(metavar="USD", parser=lambda text: text.lstrip("$"), help="The most to spend. Default: the job cap."),
]


def command(function: Callable[..., None]) -> Callable[..., None]:
    """Sets up the data folder first."""

    @wraps(function)
    def run(*args: Any, **kwargs: Any) -> None:
        from swarmweb.startup import setup

        with exit_on_refusal():
            setup()
            function(*args, **kwargs)

    return run


@contextmanager
def exit_on_refusal() -> Iterator[None]:
    from django.core.exceptions import PermissionDenied

    from runs.refusal import Refusal

    try:
        yield
    except (Refusal, PermissionDenied) as refusal:
        typer.echo(f"Refused ({refusal.code if isinstance(refusal, Refusal) else 'forbidden'}): {refusal}", err=True)
        raise typer.Exit(REFUSED) from None
