"""Suites, goldens and evaluations as programs receive them, from the API and from `--json`."""

from datetime import datetime
from typing import Any

from pydantic import BaseModel, Field

from evals.models import Evaluation, Golden
from evals.scoring.report import Change, Metrics, SequentialPass
from evals.service.evaluations import cheapest_passing, not_worth_it, variants_beside
from evals.service.goldens import flags
from evals.service.misses import Miss, explain, missed_cases
from runs.service.shapes import FromRow, Usd

MISSES_INLINE = 1000


class SuiteOut(FromRow):
    id: str
    name: str
    kind: str
    dataset_id: str
    spec: dict[str, Any]
    top: int
    repeats: int
    min_top_overlap: float | None
    max_cost_usd: Usd | None = Field(validation_alias="max_cost")
    baseline_id: str | None
    created_at: datetime


class GoldenBrief(FromRow):
    id: str
    suite_id: str
    version: int
    source: str
    compared: list[str]
    sort: list[str]
    notes: list[str]
    run_id: str | None
    cost_usd: Usd | None = Field(validation_alias="cost")
    seconds: float | None
    approved_at: datetime | None


class GoldenOut(GoldenBrief):
    labelled: int
    flags: list[str]

    @classmethod
    def of(cls, golden: Golden) -> "GoldenOut":
        brief = GoldenBrief.model_validate(golden).model_dump()
        return cls(**brief, labelled=golden.labels.exclude(fields=None).count(), flags=flags(golden))


class LabelOut(FromRow):
    item_id: str
    fields: dict[str, Any] | None
    origin: str
    original: dict[str, Any] | None
    run_id: str = Field(validation_alias="child_id")
    cost_usd: Usd = Field(validation_alias="cost")


class EvaluationBrief(FromRow):
    id: str
    suite_id: str
    golden_id: str
    baseline_id: str | None
    run_id: str | None
    variant: str
    verdict: str = Field(validation_alias="state", description="pass, regression or error; until then, running.")
    summary: str = Field(validation_alias="sentence")
    cost_usd: Usd = Field(validation_alias="cost", description="Of all its repeats.")
    review: str
    note: str
    created_at: datetime


class Findings(BaseModel):
    reasons: list[str] = []
    notes: list[str] = []
    look_at: str = ""
    metrics: Metrics = Metrics()
    baseline: Metrics | None = None
    sequential: SequentialPass | None = None
    changes: dict[str, Change] = {}
    causes: dict[str, int] = {}


class EvaluationOut(Findings, EvaluationBrief):
    misses: list[Miss] = Field(description=f"The first {MISSES_INLINE:,}. `causes` counts them all.")
    variants: list[EvaluationBrief] = Field(description="Every evaluation of the same launch, if there were several.")
    cheapest_passing: str | None

    @classmethod
    def of(cls, evaluation: Evaluation) -> "EvaluationOut":
        variants = variants_beside(evaluation)
        cheapest = cheapest_passing(variants)
        values = EvaluationBrief.model_validate(evaluation).model_dump() | (evaluation.findings or {})
        if unscored := evaluation.unscored_run:
            values["cost_usd"] = unscored.cost
        return cls(
            **values | {"notes": notes_on(evaluation, variants)},
            misses=explain(evaluation, missed_cases(evaluation)[:MISSES_INLINE]),
            variants=[EvaluationBrief.model_validate(variant) for variant in variants],
            cheapest_passing=cheapest.id if cheapest else None,
        )


def notes_on(evaluation: Evaluation, variants: list[Evaluation]) -> list[str]:
    if evaluation.report is None:
        return []
    return [*filter(None, [not_worth_it(variants)]), *evaluation.report.notes, *evaluation.golden.notes]
