"""The `swarmweb` command. Django is imported inside each command, so that `--help` answers at once."""

from typing import Annotated

import typer

from swarmweb.cli import (
    accounts,
    agents,
    channel,
    doctor,
    evaluate,
    launch,
    manage,
    mcp,
    research,
    roles,
    serve,
    upkeep,
)
from swarmweb.cli.common import command

app = typer.Typer(
    help="Swarms of cheap LLM agents, with the price before launch and a cap that holds.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    # Its tracebacks print local variables, and one of those may be the provider's key.
    pretty_exceptions_enable=False,
    epilog="Start with `swarmweb serve`, or `swarmweb eval-example demo`. Neither needs a key.",
)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        typer.echo(f"swarmweb {version('swarmweb')}")
        raise typer.Exit


@app.callback()
def options(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    pass


app.command("serve")(command(serve.serve))
app.command("worker")(command(serve.worker))
app.command("doctor")(command(doctor.doctor))
app.command("map")(command(launch.map_files))
app.command("research")(command(research.research))
app.command("reports")(command(research.reports))
app.command("channel")(command(channel.channel))
app.command("post")(command(channel.post))
app.command("roles")(command(roles.roles))
app.command("agent")(command(agents.run_agent))
app.command("save")(command(agents.save))
app.command("run")(command(launch.run_spec))
app.command("eval")(command(evaluate.evaluate))
app.command("eval-example")(command(evaluate.copy_example))
app.command("resume")(command(launch.resume_run))
app.command("mcp")(command(mcp.mcp))
app.command("token")(command(accounts.token))
app.command("tokens")(command(accounts.tokens))
app.command("link")(command(accounts.link))
app.command("backup")(command(upkeep.backup))
app.command("restore")(command(upkeep.restore))
app.command("move-to-postgres")(command(upkeep.move_to_postgres))
app.command("upkeep")(command(upkeep.upkeep))
app.command("manage", context_settings=manage.PASS_THROUGH, add_help_option=False)(manage.manage)
