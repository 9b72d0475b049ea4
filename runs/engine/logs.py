"""Log lines that say which run they are about."""

import logging
from contextvars import ContextVar
from datetime import UTC, datetime
from typing import TYPE_CHECKING

import orjson

if TYPE_CHECKING:
    from runs.engine.lifecycle import ClaimedRun
    from runs.engine.outcomes import Outcome

log = logging.getLogger("runs.endings")
# Each run executes in a task of its own, so whatever its program logs carries its ids.
current_run: ContextVar["ClaimedRun | None"] = ContextVar("current_run", default=None)


def log_ending(outcome: "Outcome") -> None:
    """The reason is left out: it may quote an item or a reply."""
    log.info("Run ended %s", outcome.status, extra={"status": outcome.status})


def _ids() -> dict[str, str | None]:
    if (run := current_run.get()) is None:
        return {}
    return {"root_run_id": run.root_id, "parent_run_id": run.parent_id, "run_id": run.id, "item_id": run.item_id}


class TextLines(logging.Formatter):
    def formatMessage(self, record: logging.LogRecord) -> str:
        ids = "".join(f" {name}={value!r}" for name, value in _ids().items() if value)
        return f"{self.formatTime(record)} {record.levelname} {record.name}: {record.message}{ids}"


class JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC),
            "level": record.levelname,
            "logger": record.name,
            "message": record.getMessage().encode(errors="replace").decode(),
            **_ids(),
        }
        if status := getattr(record, "status", None):
            line["status"] = status
        if record.exc_info:
            line["exception"] = self.formatException(record.exc_info)
        return orjson.dumps(line).decode()
