import contextlib
import gc
import os
import signal
import socket
import sys
import threading
from typing import Annotated

import typer

from swarmweb.cli.accounts import sign_in_link

EVERY_ADDRESS = ("0.0.0.0", "::")


def serve(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535)] = 8000,
    worker: Annotated[bool, typer.Option(help="Also start a worker.")] = True,
) -> None:
    """Serve the web app, with a worker."""
    import uvicorn
    from django.conf import settings
    from django.db import connection

    from swarmweb.asgi import application
    from swarmweb.cli.supervisor import supervised_worker

    listener = _listen(host, port)
    name = "127.0.0.1" if host in EVERY_ADDRESS else f"[{host}]" if ":" in host else host
    settings.ALLOWED_HOSTS.append(name)
    url = f"http://{name}:{listener.getsockname()[1]}"
    # An access log would hold sign-in links.
    config = uvicorn.Config(application, log_config=None, access_log=False, lifespan="off", timeout_graceful_shutdown=2)
    # Uvicorn raises the signal again when it has shut down; by then the worker still has to be stopped.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with contextlib.suppress(KeyboardInterrupt), supervised_worker() if worker else contextlib.nullcontext():
        typer.echo(f"Swarmweb is at {url}, with its data in {settings.HOME}")
        typer.echo(f"Sign in with this one-time link: {sign_in_link(url)}")
        connection.close()
        uvicorn.Server(config).run([listener])


def worker(supervised: Annotated[bool, typer.Option(hidden=True)] = False) -> None:
    """Run a worker alone."""
    from runs.service.upkeep.chores import chores
    from runs.tasks import shared_worker

    stop = threading.Event()
    for signal_number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(signal_number, lambda *_: stop.set())
    if supervised:
        threading.Thread(target=_die_with_parent, daemon=True).start()
    with shared_worker() as running, chores():
        gc.freeze()  # Collections need not walk the SDK's thousands of classes again and again.
        if not supervised:
            typer.echo(f"Worker {running.id} is ready.", err=True)
        stop.wait()


def _listen(host: str, port: int) -> socket.socket:
    from runs.refusal import BadInput

    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror
        raise BadInput(f"Cannot listen on {host}:{port}: {cause}. Choose another with --port or --host.") from None


def _die_with_parent() -> None:
    """The supervisor holds the other end of stdin, and only its death closes it."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)
