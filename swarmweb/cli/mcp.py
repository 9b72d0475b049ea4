import contextlib
import signal
from pathlib import Path
from typing import Annotated

import typer

from swarmweb.cli.accounts import LOCAL_URL, SiteUrl, site


def mcp(
    project: Annotated[
        list[Path] | None, typer.Option(metavar="PATH", help="Add this folder as a project, named after the folder.")
    ] = None,
    user: Annotated[
        str | None, typer.Option(metavar="NAME", help="Act as this user. Default: the first admin.")
    ] = None,
    url: SiteUrl = LOCAL_URL,
) -> None:
    """Serve MCP over stdio, with a worker of its own."""
    from runs.service.upkeep.chores import chores
    from runs.sources.projects import folder_project
    from runs.tasks import own_worker
    from swarmweb.accounts.people import find_user
    from swarmweb.mcp.caller import Caller
    from swarmweb.mcp.server import build_server

    name = find_user(user).username
    for folder in project or []:
        folder_project(find_user(name), folder)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with chores(), own_worker() as worker, contextlib.suppress(KeyboardInterrupt):
        build_server(lambda _: Caller(find_user(name), site(url), worker.id)).run()
