"""How a run ends, and what can interrupt it."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from runs.models import Status


@dataclass(frozen=True, slots=True)
class Outcome:
    output: Any = None
    status: str = Status.DONE
    reason: str = ""
    partial: bool = False
    # Keys whose recorded answers were useless: a resume asks again instead of replaying them.
    discard: tuple[str, ...] = ()
    # If a child ended or a message came since this execution began, run again instead of ending.
    unless_woken: bool = False


class RunStopped(Exception):
    """Ends the run with this reason, unless the program catches it and carries on."""

    status: str = Status.FAILED

    def __init__(self, reason: str, discard: tuple[str, ...] = ()) -> None:
        super().__init__(reason)
        self.reason = reason
        self.discard = discard

    @property
    def outcome(self) -> Outcome:
        return Outcome(status=self.status, reason=self.reason, discard=self.discard)


class OutOfMoney(RunStopped):
    status = Status.EXHAUSTED


class CallFailed(RunStopped):
    """The provider rejected the call, or its retries ran out."""


class ReplayDiffers(RunStopped):
    def __init__(self, key: str) -> None:
        super().__init__(f"“{key}” was recorded for another request, perhaps before an upgrade. Resume to redo it.")


class Interrupt(BaseException):
    """Unwinds a program without ending its run. Not an Exception, so that no program catches it by accident."""


@dataclass
class Parked(Interrupt):
    on_any: bool
    until: datetime | None = None


class HandedBack(Interrupt):
    """The worker is shutting down, and another should continue."""


class LeaseLost(Interrupt):
    """The run was cancelled, paused or taken over."""
