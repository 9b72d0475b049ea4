from ninja import Router

from runs.api.common import ApiRequest, Problem
from runs.models import Caps
from runs.models.access import require_admin
from runs.money import Dollars
from runs.service.caps import change_caps
from runs.service.shapes import FromRow
from runs.strategies.swarm import Strict

router = Router(tags=["Caps"])


class CapValues(Strict, FromRow):
    job_usd: Dollars | None = None
    day_usd: Dollars | None = None
    user_month_usd: Dollars | None = None
    max_children: int | None = None
    max_concurrent_calls: int | None = None
    max_depth: int | None = None
    max_items: int | None = None
    allow_web: bool | None = None


@router.get("/caps", response=CapValues)
def get_caps(request: ApiRequest) -> Caps:
    require_admin(request.auth)
    return Caps.current()


@router.patch("/caps", response={200: CapValues, 422: Problem})
def patch_caps(request: ApiRequest, values: CapValues) -> Caps:
    """Changes the caps that are named, and records who did."""
    return change_caps(request.auth, values.model_dump(exclude_none=True))
