"""The part of the spend that a report covers. A figure and the runs behind it share one selection."""

from datetime import UTC, date, datetime, time, timedelta
from typing import Annotated, Any, TypeVar

from django.contrib.auth.models import User
from django.db.models import Model, QuerySet
from django.utils import timezone
from pydantic import BaseModel, Field, model_validator

from runs.models import Job, Saving, Spend, Status
from runs.models.access import visible_by_job

Row = TypeVar("Row", bound=Model)
Day = Annotated[date, Field(ge=date(2000, 1, 1), le=date(2200, 1, 1))]
USUAL_DAYS = 30
# What spend can be grouped and narrowed by, and where a Job keeps it. The model is on the Spend row itself.
JOB_COLUMNS = {"user": "owner__username", "project": "project", "swarm": "kind", "recipe": "recipe"}
DIMENSIONS = [*JOB_COLUMNS, "model"]


def _today() -> date:
    return timezone.now().date()


class Selection(BaseModel):
    """UTC days, both included. An empty name selects the jobs that have none, such as no project."""

    since: Day = Field(default_factory=lambda: _today() - timedelta(days=USUAL_DAYS - 1))
    until: Day = Field(default_factory=_today)
    user: str | None = None
    project: str | None = None
    swarm: str | None = None
    recipe: str | None = None
    model: str | None = None

    @model_validator(mode="after")
    def _in_order(self) -> "Selection":
        if self.since > self.until:
            raise ValueError(f"The period begins on {self.since}, which is after its end, {self.until}")
        return self

    def spend(self, viewer: User) -> QuerySet[Spend]:
        rows = Spend.objects.filter(day__range=(self.since, self.until))
        return self._narrow(viewer, rows if self.model is None else rows.filter(model=self.model), "job__")

    def finished_jobs(self, viewer: User) -> QuerySet[Job]:
        """Only a job that did all its work can be held against its quote."""
        jobs = Job.objects.filter(launched_at__range=self._moments(), expected__gt=0)
        jobs = jobs.filter(run__parent_run=None, run__status=Status.DONE)
        return self._narrow(viewer, self._using_model(jobs, "id"), "")

    def savings(self, viewer: User) -> QuerySet[Saving]:
        rows = Saving.objects.filter(created_at__range=self._moments())
        return self._narrow(viewer, self._using_model(rows, "job_id"), "job__")

    def _moments(self) -> tuple[datetime, datetime]:
        return datetime.combine(self.since, time.min, UTC), datetime.combine(self.until, time.max, UTC)

    def _using_model(self, rows: QuerySet[Row], job_id: str) -> QuerySet[Row]:
        users: Any = Spend.objects.filter(model=self.model or "").values("job_id")
        return rows if self.model is None else rows.filter(**{f"{job_id}__in": users})

    def _narrow(self, viewer: User, rows: QuerySet[Row], job: str) -> QuerySet[Row]:
        wanted = {
            job + column: value for name, column in JOB_COLUMNS.items() if (value := getattr(self, name)) is not None
        }
        return visible_by_job(viewer, rows.filter(**wanted), f"{job}id").order_by()
