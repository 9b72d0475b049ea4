import operator
from functools import reduce
from typing import Annotated, Any

from django.db.models import QuerySet
from ninja import Body, Header, Router, Status
from pydantic import Field, RootModel

from runs.api.common import ApiRequest, Problem, find_run, paged
from runs.models import Run
from runs.models import Status as RunStatus
from runs.service import launching
from runs.service.launching import Resume
from runs.service.listing import find_jobs
from runs.service.quotes import Quote, make_offer
from runs.service.shapes import RunOut
from runs.service.upkeep.deletion import delete_job
from runs.strategies.swarm import SWARMS

router = Router(tags=["Runs"])
EverySpec = reduce(operator.or_, (swarm.spec for swarm in SWARMS.values()))
IDEMPOTENCY_KEY: Any = Header("", alias="Idempotency-Key")


class Launch(RootModel[Annotated[EverySpec, Field(discriminator="kind")]]):  # type: ignore[valid-type]
    """A launch spec of any kind."""


@router.post("/quotes", response={200: Quote, 422: Problem})
def quote(request: ApiRequest, spec: Body[Launch]) -> Quote:
    """The price of a launch, and whether it would be allowed. Nothing is queued."""
    return make_offer(request.auth, spec.root).quote


@router.post("/runs", response={202: RunOut, 422: Problem})
def launch(request: ApiRequest, spec: Body[Launch], key: str = IDEMPOTENCY_KEY) -> Status[Run]:
    """Queues a run and returns at once."""
    return Status(202, launching.launch(request.auth, spec.root, key))


@router.get("/runs", response=list[RunOut])
@paged
def list_runs(request: ApiRequest, status: RunStatus | None = None, kind: str = "", q: str = "") -> QuerySet[Run]:
    """Jobs, newest first. Their descendants are under `/children`."""
    return find_jobs(request.auth, status or "", kind, q)


@router.get("/runs/{run_id}", response=RunOut)
def get_run(request: ApiRequest, run_id: str) -> Run:
    return find_run(request, run_id)


@router.delete("/runs/{run_id}", response={204: None, 422: Problem})
def delete_run(request: ApiRequest, run_id: str) -> Status[None]:
    """Deletes a job that has ended. What it cost stays on the books."""
    delete_job(request.auth, find_run(request, run_id))
    return Status(204, None)


@router.post("/runs/{run_id}/cancel", response=RunOut)
def cancel(request: ApiRequest, run_id: str) -> Run:
    return launching.cancel(request.auth, find_run(request, run_id))


@router.post("/runs/{run_id}/resume", response={200: RunOut, 422: Problem})
def resume(request: ApiRequest, run_id: str, body: Resume = Resume()) -> Run:  # noqa: B008
    """Redoes only what is missing or failed. `cap_usd` is the new cap of the whole job."""
    return launching.resume(request.auth, find_run(request, run_id), body)
