import typer

PASS_THROUGH = {"allow_extra_args": True, "ignore_unknown_options": True}


def manage(context: typer.Context) -> None:
    """Run one of Django's commands."""
    from swarmweb import startup

    startup.manage(context.args)
