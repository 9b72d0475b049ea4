"""What the engine executes for each kind of run."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from runs.engine.outcomes import Outcome
from runs.models import Run

if TYPE_CHECKING:
    from runs.engine.context import Context

Body = Callable[["Context"], Awaitable[Outcome]]
Salvage = Callable[[Run], Any]


@dataclass(frozen=True)
class Program:
    body: Body
    salvage: Salvage | None


PROGRAMS: dict[str, Program] = {}


def program(kind: str, salvage: Salvage | None = None) -> Callable[[Body], Body]:
    """Registers the body of a kind of run. `salvage` gives the output so far of a run stopped from outside."""

    def register(body: Body) -> Body:
        PROGRAMS[kind] = Program(body, salvage)
        return body

    return register
