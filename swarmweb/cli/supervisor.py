"""Keeps `serve`'s worker running in a process of its own, so that a busy swarm never slows a page."""

import logging
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

log = logging.getLogger(__name__)
CHECK_SECONDS = 1
# -P keeps the current folder off the import path, where a user's own `runs` or `evals` folder might be.
COMMAND = [sys.executable, "-P", "-m", "swarmweb", "worker", "--supervised"]


@contextmanager
def supervised_worker() -> Iterator[None]:
    stopping = threading.Event()

    def supervise() -> None:
        while not stopping.is_set():
            with subprocess.Popen(COMMAND, stdin=subprocess.PIPE) as process:
                while not stopping.wait(CHECK_SECONDS) and process.poll() is None:
                    pass
                process.terminate()
                process.wait()
            if not stopping.is_set():
                log.warning("The worker exited with code %s; starting another.", process.returncode)

    thread = threading.Thread(target=supervise, name="supervisor", daemon=True)
    thread.start()
    try:
        yield
    finally:
        stopping.set()
        thread.join()
