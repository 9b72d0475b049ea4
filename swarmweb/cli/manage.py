import typer

from swarmweb.cli.common import exit_on_refusal

PASS_THROUGH = {"allow_extra_args": True, "ignore_unknown_options": True}


def manage(context: typer.Context) -> None:
    """Run one of Django's commands."""
    from swarmweb import startup

    with exit_on_refusal():
        startup.manage(context.args)
