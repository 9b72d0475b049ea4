from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, Protocol

from django.contrib.auth.models import User
from pydantic import BaseModel

from evals.models import Suite
from evals.scoring.report import Fields, Try
from evals.specs import GoldenSpec, Variant
from runs.models import Caps, Run
from runs.strategies.swarm import Proposal


@dataclass(frozen=True)
class Shape:
    """What a suite's labels look like today."""

    schema: dict[str, Any]
    closed: list[str]  # The fields that have one right value, unlike a summary.
    sort: list[str] = field(default_factory=list)
    order: dict[str, list[str]] = field(default_factory=dict)


class Setup(BaseModel):
    """What scoring and its pages need to know of a pass."""

    texts: dict[str, str]  # By name, such as "Model".
    deterministic: bool = False
    single: bool = False
    recipe_name: str = ""
    recipe_digest: str = ""
    sort: list[str] = []
    order: dict[str, list[str]] = {}
    examples: str | None = None
    columns: list[str] = []


class Subject(Protocol):
    child_kind: str
    noun: str

    def check(self, suite: Suite, user: User) -> None:
        """Refuses a suite whose spec could never run on its items."""

    def shape(self, suite: Suite) -> Shape: ...

    def swarm_pass(self, suite: Suite, variant: Variant, user: User, caps: Caps) -> Proposal: ...

    def sequential_pass(self, suite: Suite, spec: GoldenSpec, user: User, caps: Caps) -> Proposal: ...

    def setup(self, plan: Any) -> Setup: ...

    def tries(self, run: Run) -> Iterator[tuple[str, Try]]:
        """Every item of a finished pass, best first."""

    def answer_of(self, child: Run) -> tuple[str, Fields | None]:
        """The status and fields of one item, from its own run."""

    def as_label(self, fields: Fields) -> Fields:
        """A careful answer, as the label to hold others to."""

    def check_for(self, name: str, top: int) -> Callable[[Any, Any], bool]: ...


def wrong_fields(subject: Subject, compared: list[str], top: int, label: Fields, answer: Fields) -> list[str]:
    labelled = (name for name in compared if name in label)
    return [name for name in labelled if not subject.check_for(name, top)(label[name], answer.get(name))]
