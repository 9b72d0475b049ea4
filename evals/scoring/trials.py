"""A golden and the passes to score against it, held in columns so that 100,000 items stay small."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import orjson

from evals.scoring.report import Fields, Try

STATUSES = ("done", "dropped", "missing", "absent")  # An absent item was not in the slice when the pass ran.
DONE, DROPPED, MISSING, ABSENT = range(4)
LAST = 2**31 - 1
Check = Callable[[Any, Any], bool]


class Pool(dict[bytes, Any]):
    """Most answers are one of a few, and equal ones can share an object."""

    def shared(self, value: Any) -> Any:
        return self.setdefault(orjson.dumps(value), value)


@dataclass
class Reference:
    """The labelled items, in the golden's frozen order."""

    ids: list[str]
    labels: list[Fields]
    tiers: np.ndarray | None  # Of the items that have a rank, which come first. None if there is no ranking.
    checks: dict[str, Check]  # By field: whether an answer meets a label.

    @property
    def ranked(self) -> int:
        return 0 if self.tiers is None else len(self.tiers)

    @cached_property
    def index(self) -> dict[str, int]:
        return {item_id: number for number, item_id in enumerate(self.ids)}


class Trial:
    """One pass of the swarm, in the reference's order."""

    def __init__(self, reference: Reference) -> None:
        size = len(reference.ids)
        self._index = reference.index
        self._ranked = slice(reference.ranked)
        self._pool = Pool()
        self.status = np.full(size, ABSENT, np.int8)
        self.fields: list[Fields | None] = [None] * size
        self.places = np.full(size, LAST, np.int64)
        self.tiers = np.full(size, LAST, np.int64)
        self.children = [""] * size
        self.costs = np.zeros(size, np.int64)

    @classmethod
    def of(cls, reference: Reference, tries: Iterable[tuple[str, Try]]) -> "Trial":
        trial = cls(reference)
        for item_id, tried in tries:
            trial.add(item_id, tried)
        return trial

    def add(self, item_id: str, tried: Try) -> None:
        if (at := self._index.get(item_id)) is None:
            return
        self.status[at], self.children[at], self.costs[at] = STATUSES.index(tried.status), tried.child_id, tried.cost
        if tried.status == "done":
            self.fields[at], self.places[at], self.tiers[at] = self._pool.shared(tried.fields), tried.place, tried.tier

    def row(self, at: int) -> tuple[Any, ...]:
        """The values of a Try."""
        place, tier, cost = self.places.item(at), self.tiers.item(at), self.costs.item(at)
        return STATUSES[self.status.item(at)], self.fields[at], place, tier, self.children[at], cost

    @property
    def ranking(self) -> np.ndarray:
        """Its tiers for the items that the golden ranks."""
        return self.tiers[self._ranked]

    def first(self, count: int) -> np.ndarray:
        """The items at the top of its ranking, as its user would see them."""
        answered = int((self.status[self._ranked] == DONE).sum())
        return np.argsort(self.places[self._ranked], kind="stable")[: min(count, answered)]


@dataclass
class Attempt:
    """The repeats of one swarm, with the cost and time of one pass."""

    trials: list[Trial]
    deterministic: bool = False
    cost: int = 0
    seconds: float = 0
    # The reference's items in the order that this swarm's reduce gives to the golden's own labels.
    reduced: list[int] = field(default_factory=list)
