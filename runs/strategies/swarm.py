"""What a swarm is made of: a launch spec, a quote, and a program of the same kind."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from django.contrib.auth.models import User
from django.db.models import Model as Stored
from pydantic import BaseModel, ConfigDict

from runs.llm.prices import Model
from runs.llm.provider import HOW_TO_SET, configured_provider
from runs.models import Caps, Run
from runs.models.pricing import resolve_model
from runs.money import Dollars
from runs.refusal import Refusal


class Strict(BaseModel):
    """For what users write: a misspelt name is an error, never ignored."""

    model_config = ConfigDict(extra="forbid", defer_build=True)


class LaunchSpec(Strict):
    kind: str
    cap_usd: Dollars | None = None


@dataclass(frozen=True)
class Line:
    """One term of a quote: `count` of something, with what they cost together."""

    name: str
    count: int
    expected: int
    worst: int


@dataclass(frozen=True)
class Saves:
    """What one way of paying less should save. The lines have it taken off already."""

    way: str
    title: str
    items: int
    amount: int


@dataclass(frozen=True)
class Proposal:
    """A launch worked out: the plan to freeze, and its price. The first line is the one that a user can shorten."""

    label: str
    plan: BaseModel
    lines: list[Line]
    first_hold: int  # The least cap with which every part can make its first call.
    children: int
    pages: int = 1
    role: str = ""  # What the root's own calls are grouped under, such as "lead".
    notes: list[str] = field(default_factory=list)
    savings: Sequence[Saves] = ()
    # Every project, dataset and earlier run that the job reads: it is restricted when any of them is.
    reads: Sequence[Stored] = ()
    recipe: str = ""  # The name of the saved recipe or agent, which costs are grouped by.

    @property
    def models(self) -> set[str]:
        """Every model that the job can call. A plan freezes each with its prices, so none can be left out."""
        return set(_model_ids(self.plan))

    @property
    def expected(self) -> int:
        return sum(line.expected for line in self.lines)

    @property
    def worst(self) -> int:
        return sum(line.worst for line in self.lines)


def _model_ids(value: object) -> Iterator[str]:
    if isinstance(value, Model):
        yield value.id
    elif isinstance(value, BaseModel | dict):
        for part in dict(value).values():
            yield from _model_ids(part)
    elif isinstance(value, list | tuple):
        for part in value:
            yield from _model_ids(part)


@dataclass(frozen=True)
class Swarm:
    kind: str
    title: str
    job: str  # What a person would pick it for.
    spec: type[LaunchSpec]
    quote: Callable[[Any, User, Caps], Proposal]
    # Runs after each migration, to store what the swarm ships with. It must leave users' edits alone.
    seed: Callable[[], None] | None = None
    order: int = 100
    # These run inside the transaction that launches or resumes. The second gets the options besides `cap_usd`.
    on_launch: Callable[[Run], None] | None = None
    on_resume: Callable[[Run, dict[str, Any]], None] | None = None


SWARMS: dict[str, Swarm] = {}


def register(swarm: Swarm) -> None:
    SWARMS[swarm.kind] = swarm


def usable_model(name: str) -> Model:
    """The priced model behind an alias, if there is a provider to send calls to."""
    model = resolve_model(name)
    if configured_provider() is None:
        raise Refusal("no_model", f"This needs a language model, and none is set. {HOW_TO_SET}")
    return model
