"""What scoring takes in and gives out."""

from typing import Any, Literal, NamedTuple

from pydantic import BaseModel

from runs.money import Dollars

Interval = tuple[float, float]
Fields = dict[str, Any]
Cause = Literal["misscored", "dropped", "missing", "reduce", "tie"]
# An item that a few repeats leave in doubt is tried this many more times, unless it is right sooner.
RECHECK_TRIES = 30
MOST_RECHECKED = 50
CAUSES = {
    "misscored": "The worker answered, and a field is wrong.",
    "dropped": "The worker gave no valid answer.",
    "missing": "The item never got an answer, as when a call failed.",
    "reduce": "The fields are right, and reduce puts the item in the wrong place.",
    "tie": "The fields are right, and the item lost a tie at the cut.",
}


class Try(NamedTuple):
    """One repeat's answer for one item. Items that reduce cannot tell apart share a `tier`."""

    status: str
    fields: Fields | None
    place: int = 0
    tier: int = 0
    child_id: str = ""
    cost: int = 0


class Gates(BaseModel):
    top: int
    min_top_overlap: float | None = None
    max_cost_usd: Dollars | None = None


class Metrics(BaseModel):
    """Shares run from 0 to 1, and are means over the repeats. One that cannot be worked out is null."""

    items: int = 0
    repeats: int = 0
    top: int = 0
    deterministic: bool = False
    top_overlap: float | None = None
    rank_agreement: float | None = None
    accuracy: dict[str, float] = {}
    confusion: dict[str, dict[str, dict[str, int]]] = {}  # By field, right value and answer, over all repeats.
    dropped_rate: float | None = None
    missing_rate: float | None = None
    misplaced: int = 0  # Items that this reduce puts in the wrong place even when given the right fields.
    right_file_at: dict[int, float] = {}
    citations_passed: float | None = None
    cost_usd: Dollars | None = None  # Of one pass.
    seconds: float | None = None
    intervals: dict[str, Interval] = {}  # 95%, by the metric's name, or by "accuracy.FIELD".

    @property
    def mean_accuracy(self) -> float | None:
        return sum(self.accuracy.values()) / len(self.accuracy) if self.accuracy else None


class Change(BaseModel):
    """One field's accuracy against the baseline's, paired by item."""

    items: int
    delta: float
    interval: Interval
    p_value: float  # Of a fall this large, if nothing had changed.
    worse: int
    better: int
    detectable: float  # About the smallest fall that this slice would usually catch.


class Placed(BaseModel):
    item_id: str
    mark: Literal["", "missing", "extra", "moved", "tied"] = ""


class SequentialPass(BaseModel):
    cost_usd: Dollars
    seconds: float
    accuracy: float


class Report(BaseModel):
    verdict: Literal["pass", "regression"]
    summary: str
    top: int
    reasons: list[str]
    notes: list[str]
    look_at: str
    metrics: Metrics
    baseline: Metrics | None
    sequential: SequentialPass | None
    changes: dict[str, Change]
    causes: dict[str, int]
    top_lists: dict[str, list[Placed]]
