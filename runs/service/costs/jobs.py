"""The jobs behind a figure, largest share first."""

from datetime import date
from typing import Any, Literal

from django.contrib.auth.models import User
from django.db.models import F, QuerySet, Sum
from pydantic import BaseModel

from runs.models import Job, Run
from runs.service.costs.selection import Selection
from runs.service.shapes import Nanos

Figure = Literal["spent", "unconfirmed", "finished", "reuse", "local", "batch", "cache"]
SPEND_COLUMNS = {"spent": "cost", "unconfirmed": "unconfirmed", "cache": "cache_saved"}


class JobShare(BaseModel):
    run_id: str
    label: str
    status: str  # "deleted" once its runs are gone.
    user: str
    swarm: str
    launched_on: date
    quoted_usd: Nanos
    amount_usd: Nanos


def shares(viewer: User, selection: Selection, figure: Figure) -> QuerySet[Any]:
    """Rows of `root` and `share`. The shares add up to the figure."""
    rows: Any
    if figure in SPEND_COLUMNS:
        column = SPEND_COLUMNS[figure]
        spend = selection.spend(viewer) if figure == "spent" else selection.spend(viewer).exclude(**{column: 0})
        rows = spend.values(root=F("job_id")).annotate(share=Sum(column))
    elif figure == "finished":
        rows = selection.finished_jobs(viewer).values(root=F("id"), share=F("run__cost"))
    else:
        rows = selection.savings(viewer).filter(way=figure).values(root=F("job_id")).annotate(share=Sum("amount"))
    return rows.order_by("-share", "root")


def describe(rows: list[dict[str, Any]]) -> list[JobShare]:
    ids = [row["root"] for row in rows]
    jobs = Job.objects.select_related("owner").in_bulk(ids)
    runs = {run_id: rest for run_id, *rest in Run.objects.filter(id__in=ids).values_list("id", "label", "status")}
    described = []
    for row in rows:
        job = jobs[row["root"]]
        label, status = runs.get(job.id, ("A deleted run", "deleted"))
        described.append(
            JobShare(
                run_id=job.id,
                label=label,
                status=status,
                user=job.owner.username,
                swarm=job.kind,
                launched_on=job.launched_at.date(),
                quoted_usd=job.expected,
                amount_usd=row["share"],
            )
        )
    return described
