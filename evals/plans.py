"""What the launch of an evaluation or a sequential pass freezes."""

from typing import Any

from pydantic import BaseModel

from evals.scoring.report import Gates
from evals.subjects.subject import Setup


class Entry(BaseModel):
    """One evaluation of a launch. It has a plan to run, or else names the earlier work that it scores."""

    variant: str
    setup: Setup
    plan: Any = None
    earlier_run: str | None = None
    earlier_evaluation: str | None = None


class EvalPlan(BaseModel):
    suite: str
    kind: str
    dataset: str
    golden: str
    baseline: str | None
    gates: Gates
    repeats: int
    entries: list[Entry]

    def evaluation_id(self, run_id: str, number: int) -> str:
        return f"{run_id}-v{number + 1}" if number else run_id


class Draft(BaseModel):
    """A golden that is yet to be stored."""

    suite_id: str
    source: str
    dataset_id: str
    items_digest: str
    answer_schema: dict[str, Any]
    compared: list[str]
    sort: list[str]
    order: dict[str, list[str]]


class GoldenPlan(BaseModel):
    kind: str
    draft: Draft
    plan: Any
