from datetime import datetime

from django.db.models import QuerySet
from ninja import Field, Router, Schema

from runs.api.common import ApiRequest, Problem, paged
from runs.models import CapChange, Caps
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
    allowed_models: list[str] | None = None
    allow_web: bool | None = None
    paused: bool | None = None


class CapEdit(CapValues):
    reason: str = Field("", max_length=500, description="Why, for the history.")


class CapChangeOut(Schema):
    changed_at: datetime
    user: str = Field(alias="user.username")
    cap: str
    old_value: str
    new_value: str
    reason: str


@router.get("/caps", response=CapValues)
def get_caps(request: ApiRequest) -> Caps:
    require_admin(request.auth)
    return Caps.current()


@router.patch("/caps", response={200: CapValues, 422: Problem})
def patch_caps(request: ApiRequest, values: CapEdit) -> Caps:
    """Changes the caps that are named, and records who did."""
    return change_caps(request.auth, values.model_dump(exclude_none=True, exclude={"reason"}), values.reason)


@router.get("/caps/history", response=list[CapChangeOut])
@paged
def cap_history(request: ApiRequest) -> QuerySet[CapChange]:
    require_admin(request.auth)
    return CapChange.objects.select_related("user")
