from typing import Any, Literal

from django.db.models import QuerySet
from ninja import Field, Router, Schema

from runs.api.common import ApiRequest, find_run, paged
from runs.models import Result

router = Router(tags=["Results"])
ItemStatus = Literal["done", "dropped", "missing"]


class ResultOut(Schema):
    rank: int
    item_id: str = Field(alias="item.item_id")
    status: ItemStatus
    fields: dict[str, Any] | None
    reason: str
    worker: str
    run_id: str | None = Field(alias="child_id")


@router.get("/runs/{run_id}/results", response=list[ResultOut])
@paged
def results(request: ApiRequest, run_id: str, status: ItemStatus | None = None) -> QuerySet[Result]:
    """A map's rows, ranked, once it has ended."""
    rows = find_run(request, run_id).results.select_related("item").defer("item__fields")
    return rows.filter(status=status) if status else rows
