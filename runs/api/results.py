from collections.abc import Sequence
from typing import Any

from django.http import StreamingHttpResponse
from ninja import Field, Query, Router, Schema

from runs.api.common import ApiRequest, Problem, find_run, paged
from runs.models import Correction
from runs.service.corrections import Change, correct
from runs.service.downloads import download
from runs.service.result_table import ItemStatus, ResultRow, ResultTable, Selection

router = Router(tags=["Results"])


class ResultOut(Schema):
    rank: int
    item_id: str
    status: ItemStatus
    fields: dict[str, Any] | None = Field(description="With corrections.")
    answered: dict[str, Any] | None = Field(description="As the worker gave them.")
    reason: str
    worker: str
    run_id: str | None


class CorrectionOut(Schema):
    fields: dict[str, Any]
    use: str


@router.get("/runs/{run_id}/results", response=list[ResultOut])
@paged
def results(request: ApiRequest, run_id: str, selection: Query[Selection]) -> Sequence[ResultRow]:
    """A map's rows, ranked, once it has ended."""
    run = find_run(request, run_id)
    return ResultTable(run, selection) if run.kind == "map" else []


@router.get("/runs/{run_id}/export")
def export(request: ApiRequest, run_id: str, selection: Query[Selection], format: str = "csv") -> StreamingHttpResponse:
    """The same rows beside the items' own columns, as `csv`, `xlsx` or `jsonl`."""
    return download(request, find_run(request, run_id), format, selection)


@router.post("/runs/{run_id}/corrections", response={200: CorrectionOut, 422: Problem})
def add_correction(request: ApiRequest, run_id: str, change: Change) -> Correction:
    return correct(request.auth, find_run(request, run_id), change)
