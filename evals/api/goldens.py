from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from ninja import Body, Router
from pydantic import Field

from evals.access import visible_goldens
from evals.api.suites import get_visible_suite
from evals.models import Golden, Label
from evals.service import goldens, label_tables
from evals.service.shapes import GoldenBrief, GoldenOut, LabelOut
from evals.specs import GoldenSpec, Text
from runs.api.common import ApiRequest, Problem, find_run, paged
from runs.api.jobs import IDEMPOTENCY_KEY
from runs.money import Dollars
from runs.refusal import BadInput
from runs.sources.datasets import find_dataset
from runs.strategies.swarm import Strict

router = Router(tags=["Evaluations"])


class GoldenSource(Strict):
    """Without `labels` or `run`, a sequential pass is launched."""

    labels: Text | None = Field(None, description="A dataset with the items' ids and their right values.")
    run: Text | None = Field(None, description="A finished map whose answers to take.")
    model: Text = "smart"
    instructions: str | None = None
    cap_usd: Dollars | None = None


class Correction(Strict):
    item_id: Text
    fields: dict[str, Any]


def _golden(request: ApiRequest, golden_id: str) -> Golden:
    return get_object_or_404(visible_goldens(request.auth), id=golden_id)


@router.get("/suites/{suite_id}/goldens", response=list[GoldenBrief])
@paged
def list_goldens(request: ApiRequest, suite_id: str) -> QuerySet[Golden]:
    return get_visible_suite(request, suite_id).goldens.all()


@router.post("/suites/{suite_id}/goldens", response={200: GoldenOut, 422: Problem})
def draft_golden(request: ApiRequest, suite_id: str, body: Body[GoldenSource], key: str = IDEMPOTENCY_KEY) -> GoldenOut:
    """A draft to review and approve. That of a sequential pass has labels once its run has ended."""
    suite = get_visible_suite(request, suite_id)
    if body.labels and body.run:
        raise BadInput("Send either “labels” or “run”.")
    if body.labels:
        labels = find_dataset(request.auth, body.labels)
        return GoldenOut.of(label_tables.import_labels(request.auth, suite, labels))
    if body.run:
        return GoldenOut.of(goldens.adopt_run(request.auth, suite, find_run(request, body.run)))
    spec = GoldenSpec(suite=suite.id, **body.model_dump(exclude={"labels", "run"}))
    return GoldenOut.of(goldens.start_sequential_pass(request.auth, spec, key))


@router.get("/goldens/{golden_id}", response=GoldenOut)
def get_golden(request: ApiRequest, golden_id: str) -> GoldenOut:
    return GoldenOut.of(_golden(request, golden_id))


@router.get("/goldens/{golden_id}/labels", response=list[LabelOut])
@paged
def list_labels(request: ApiRequest, golden_id: str) -> QuerySet[Label]:
    return _golden(request, golden_id).labels.all()


@router.post("/goldens/{golden_id}/labels", response={200: LabelOut, 422: Problem})
def correct_label(request: ApiRequest, golden_id: str, body: Body[Correction]) -> Label:
    return goldens.correct(request.auth, _golden(request, golden_id), body.item_id, body.fields)


@router.post("/goldens/{golden_id}/approve", response={200: GoldenOut, 422: Problem})
def approve_golden(request: ApiRequest, golden_id: str) -> GoldenOut:
    return GoldenOut.of(goldens.approve(request.auth, _golden(request, golden_id)))


@router.post("/goldens/{golden_id}/revise", response={200: GoldenOut, 422: Problem})
def revise_golden(request: ApiRequest, golden_id: str) -> GoldenOut:
    """A new draft with the same labels."""
    return GoldenOut.of(goldens.revise(request.auth, _golden(request, golden_id)))
