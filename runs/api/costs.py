from typing import Annotated

from django.http import HttpResponse
from ninja import Query, Router, Schema
from pydantic import Field

from runs.api.common import ApiRequest, Problem
from runs.service.costs.export import csv_response
from runs.service.costs.jobs import Figure, JobShare, describe, shares
from runs.service.costs.report import Report, cost_report
from runs.service.costs.selection import Selection

router = Router(tags=["Costs"])


class Behind(Selection):
    figure: Figure = "spent"
    limit: Annotated[int, Field(ge=1, le=1000)] = 100
    offset: Annotated[int, Field(ge=0, le=10**9)] = 0


class JobShares(Schema):
    items: list[JobShare]
    count: int


@router.get("/costs", response={200: Report, 422: Problem})
def costs(request: ApiRequest, selection: Query[Selection]) -> Report:
    """Spend over a period, the last 30 days unless told, of the jobs that you may see."""
    return cost_report(request.auth, selection)


@router.get("/costs/runs", response={200: JobShares, 422: Problem})
def runs_behind(request: ApiRequest, behind: Query[Behind]) -> JobShares:
    """The jobs behind a figure, largest share first."""
    rows = shares(request.auth, behind, behind.figure)
    return JobShares(items=describe(list(rows[behind.offset : behind.offset + behind.limit])), count=rows.count())


@router.get("/costs/export")
def export(request: ApiRequest, selection: Query[Selection]) -> HttpResponse:
    """CSV, with a row for each job, day and model."""
    return csv_response(request.auth, selection)
