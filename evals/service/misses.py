"""Misses with their labels, and the spans on both sides."""

from collections.abc import Iterable
from typing import Any

from django.db.models import QuerySet
from django.urls import reverse
from pydantic import BaseModel

from evals.models import Case, Evaluation
from evals.scoring.report import Fields, Try
from evals.subjects import subject_of
from evals.subjects.subject import wrong_fields
from runs.models import Span
from runs.service.shapes import Usd


class Trace(BaseModel):
    """Where an answer came from. `span_id` is null once its run has been deleted."""

    run_id: str
    span_id: int | None
    cost_usd: Usd

    @property
    def url(self) -> str:
        return f"{reverse('run', args=[self.run_id])}?span={self.span_id}"


class Wrong(BaseModel):
    field: str
    expected: Any
    got: Any


class Miss(BaseModel):
    item_id: str
    cause: str
    change: str
    failed_repeats: int
    wrong: list[Wrong]
    golden_rank: int | None
    swarm_rank: int | None
    label_origin: str
    swarm: Trace | None
    golden: Trace | None


def missed_cases(evaluation: Evaluation, cause: str = "") -> QuerySet[Case]:
    """Misses come first among the cases, so they are one range of an index."""
    if cause:
        return evaluation.cases.filter(cause=cause)
    return evaluation.cases.filter(place__lt=sum(evaluation.report.causes.values()) if evaluation.report else 0)


def explain(evaluation: Evaluation, cases: Iterable[Case]) -> list[Miss]:
    cases, golden = list(cases), evaluation.golden
    labels = {label.item_id: label for label in golden.labels.filter(item_id__in=[case.item_id for case in cases])}
    subject, top = subject_of(evaluation.suite.kind), evaluation.report.top if evaluation.report else 0

    def wrong_in(expected: Fields, got: Fields) -> list[Wrong]:
        failed = wrong_fields(subject, golden.compared, top, expected, got)
        return [Wrong(field=name, expected=expected[name], got=got.get(name)) for name in failed]

    misses = []
    for case in cases:
        label, tries = labels[case.item_id], [Try(*tried) for tried in case.tries]
        failed = [tried for tried in tries if tried.fields is None or wrong_in(label.fields, tried.fields)]
        shown = (failed or tries)[0]
        misses.append(
            Miss(
                item_id=case.item_id,
                cause=case.cause,
                change=case.change,
                failed_repeats=len(failed),
                wrong=wrong_in(label.fields, shown.fields or {}),
                golden_rank=label.place + 1 if golden.sort else None,
                swarm_rank=shown.place if golden.sort and shown.fields is not None else None,
                label_origin=label.origin,
                swarm=trace(shown.child_id, shown.cost),
                golden=trace(label.child_id, label.cost),
            )
        )
    find_spans(side for miss in misses for side in (miss.swarm, miss.golden))
    return misses


def trace(run_id: str, cost: int) -> Trace | None:
    return Trace(run_id=run_id, span_id=None, cost_usd=cost) if run_id else None


def find_spans(traces: Iterable[Trace | None]) -> None:
    """A run's answer is in its last model call, or else in its last step."""
    wanted = [one for one in traces if one]
    spans = Span.objects.filter(run_id__in=[one.run_id for one in wanted]).values_list("kind", "id", "run_id")
    last = {run_id: span_id for _, span_id, run_id in sorted(spans, key=lambda span: (span[0] == "model", span[1]))}
    for one in wanted:
        one.span_id = last.get(one.run_id)
