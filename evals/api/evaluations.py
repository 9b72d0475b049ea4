from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from ninja import Body, Query, Router, Status

from evals.access import visible_evaluations
from evals.api.suites import get_visible_suite
from evals.models import Evaluation
from evals.scoring.report import Cause
from evals.service import evaluations, reports
from evals.service.misses import Miss, explain, missed_cases
from evals.service.shapes import EvaluationBrief, EvaluationOut
from evals.specs import EvalOptions, EvalSpec, Text
from runs.api.common import ApiRequest, Paging, Problem, paged
from runs.api.jobs import IDEMPOTENCY_KEY
from runs.strategies.swarm import Strict

router = Router(tags=["Evaluations"])


class Dismissal(Strict):
    note: str


class MissPage(Strict):
    items: list[Miss]
    count: int


def _evaluation(request: ApiRequest, evaluation_id: str) -> Evaluation:
    return get_object_or_404(visible_evaluations(request.auth), id=evaluation_id)


@router.post("/suites/{suite_id}/evaluations", response={202: EvaluationOut, 422: Problem})
def evaluate(
    request: ApiRequest,
    suite_id: str,
    body: EvalOptions = EvalOptions(),  # noqa: B008
    key: str = IDEMPOTENCY_KEY,
) -> Status[EvaluationOut]:
    """Returns at once. Ask for the evaluation again until its verdict is no longer `running`."""
    spec = EvalSpec(suite=get_visible_suite(request, suite_id).id, **body.model_dump(exclude_unset=True))
    return Status(202, EvaluationOut.of(evaluations.evaluate(request.auth, spec, key)))


@router.get("/evaluations", response=list[EvaluationBrief])
@paged
def list_evaluations(request: ApiRequest, suite: Text = "", open_regressions: bool = False) -> QuerySet[Evaluation]:
    found = evaluations.open_regressions(request.auth) if open_regressions else visible_evaluations(request.auth)
    return evaluations.for_lists(found.filter(suite_id=suite) if suite else found)


@router.get("/evaluations/{evaluation_id}", response=EvaluationOut)
def get_evaluation(request: ApiRequest, evaluation_id: str) -> EvaluationOut:
    return EvaluationOut.of(_evaluation(request, evaluation_id))


@router.get("/evaluations/{evaluation_id}/misses", response=MissPage)
def list_misses(
    request: ApiRequest, evaluation_id: str, page: Query[Paging.Input], cause: Cause | None = None
) -> MissPage:
    evaluation = _evaluation(request, evaluation_id)
    cases = missed_cases(evaluation, cause or "")
    return MissPage(items=explain(evaluation, cases[page.offset : page.offset + page.limit]), count=cases.count())


@router.get("/evaluations/{evaluation_id}/files/{name}")
def download_report(request: ApiRequest, evaluation_id: str, name: reports.FileName) -> HttpResponse:
    return reports.as_download(_evaluation(request, evaluation_id), name)


@router.post("/evaluations/{evaluation_id}/accept", response={200: EvaluationBrief, 422: Problem})
def accept(request: ApiRequest, evaluation_id: str) -> Evaluation:
    """Makes it the suite's baseline."""
    return evaluations.accept(request.auth, _evaluation(request, evaluation_id))


@router.post("/evaluations/{evaluation_id}/dismiss", response={200: EvaluationBrief, 422: Problem})
def dismiss(request: ApiRequest, evaluation_id: str, body: Body[Dismissal]) -> Evaluation:
    return evaluations.dismiss(request.auth, _evaluation(request, evaluation_id), body.note)
