"""What every worker does on the side. Each chore claims its rows or can be repeated, so any number may run."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from django.conf import settings
from django.db import connection

from runs.service.alerts import send_alerts
from runs.service.upkeep.retention import trim_old_jobs
from runs.service.upkeep.traces import export_traces

log = logging.getLogger(__name__)
STOP_SECONDS = 3


@contextmanager
def chores() -> Iterator[None]:
    """A thread for each that is switched on, so that a slow collector never delays an alert."""
    stop = threading.Event()
    wanted = [
        (settings.ALERT_WEBHOOK_URL, send_alerts, 2),
        (settings.OTLP_ENDPOINT, export_traces, 10),
        (settings.RETENTION_DAYS, trim_old_jobs, 3600),
    ]
    threads = [
        threading.Thread(target=_repeat, args=(chore, seconds, stop), name=chore.__name__, daemon=True)
        for setting, chore, seconds in wanted
        if setting
    ]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        stop.set()
        for thread in threads:
            thread.join(STOP_SECONDS)


def _repeat(chore: Callable[[], int], seconds: float, stop: threading.Event) -> None:
    """Once more on stopping, so that a command's own job is reported before it exits."""
    last = False
    while True:
        try:
            chore()
        except Exception:
            log.exception("%s failed, and will be tried again", chore.__name__)
            connection.close()
        if last:
            break
        last = stop.wait(seconds)
    connection.close()
