from datetime import timedelta

from django.conf import settings
from django.db import models
from django.db.models import Case, Q, Value, When
from django.urls import reverse
from django.utils import timezone

from runs.models.fields import JSONText, PathId, counter, new_id


class Status(models.TextChoices):
    QUEUED = "queued"
    RUNNING = "running"
    WAITING = "waiting"
    PAUSED = "paused"
    DONE = "done"
    EXHAUSTED = "exhausted"
    STALLED = "stalled"
    FAILED = "failed"
    CANCELLED = "cancelled"


ACTIVE = frozenset({"queued", "running", "waiting"})
UNFINISHED = ACTIVE | {"paused"}
# `Run.shown_status`, for a query.
SHOWN_STATUS = Case(When(status="waiting", open_children__gt=0, then=Value("running")), default="status")


def lineage(run_id: str) -> list[str]:
    """The run's own id, then each ancestor's up to the root."""
    ids = [run_id]
    while run_id := run_id.rpartition("-")[0]:
        ids.append(run_id)
    return ids


def root_of(run_id: str) -> str:
    return run_id.partition("-")[0]


def subtree(run_id: str, column: str = "id") -> Q:
    """The run and all below it. "." is the character after "-"."""
    return Q(**{f"{column}__gte": run_id, f"{column}__lt": run_id + "."})


def can_resume(status: str, partial: bool) -> bool:
    return status not in ACTIVE and (status != Status.DONE or partial)


class Run(models.Model):
    """One node of a job's tree. Its id is its path: the second child of `k3f9` is `k3f9-2`."""

    id = PathId(primary_key=True, max_length=120, default=new_id)
    parent_run = models.ForeignKey("self", models.DO_NOTHING, null=True, db_index=False, related_name="children")
    root_run = models.ForeignKey("self", models.DO_NOTHING, db_constraint=False, db_index=False, related_name="+")
    position = counter()
    key = models.CharField(max_length=200, help_text="Unique under the parent; on a root, the idempotency key.")
    item_id = models.TextField(null=True)  # noqa: DJ001
    kind = models.CharField(max_length=40)
    role = models.CharField(max_length=80, help_text="What costs are grouped by: an agent's name, or else the kind.")
    label = models.TextField()
    spec = JSONText(help_text="Frozen at launch.")

    status = models.CharField(max_length=12, choices=Status, default=Status.QUEUED)
    reason = models.TextField(default="", db_default="")
    partial = models.BooleanField(default=False, db_default=False)
    output = JSONText(null=True)
    resumes = counter()
    created_at = models.DateTimeField(default=timezone.now)
    started_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)

    # Only on a root.
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, db_index=False, related_name="runs")
    launch = JSONText(null=True, help_text="The launch spec as it was sent.")
    quote = JSONText(null=True)
    pinned_to = models.CharField(max_length=20, default="", db_default="", help_text="The command that runs this tree.")

    # Money of the whole subtree. `cost` includes `unconfirmed`; `reserve` is kept back from the children.
    cap = models.BigIntegerField(null=True)
    cost = counter()
    unconfirmed = counter()
    held = counter()
    reserve = counter()

    # Scheduling. A gated child waits until fewer than its parent's `window` siblings are active.
    ready_at = models.DateTimeField(null=True)
    lease = models.CharField(max_length=20, default="", db_default="")
    lease_expires = models.DateTimeField(null=True)
    deaths = counter()
    gated = models.BooleanField(default=False, db_default=False)
    window = counter()
    calls_each = counter()
    open_children = counter()
    active_children = counter()
    wakes = counter()
    wake_on_any = models.BooleanField(default=False, db_default=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["parent_run", "key"], name="one_child_per_key"),
            models.UniqueConstraint(fields=["owner", "key"], condition=Q(parent_run=None), name="one_launch_per_key"),
            models.CheckConstraint(condition=Q(held__gte=0, cost__gte=0), name="run_money_not_negative"),
        ]
        indexes = [
            models.Index(fields=["calls_each"], condition=Q(calls_each__gt=0), name="run_elastic"),
            models.Index(fields=["parent_run", "position"], name="run_children"),
            models.Index(fields=["parent_run", "-created_at"], condition=Q(parent_run=None), name="run_roots"),
            # All that /costs/ needs of a finished job, so that it reads no wide row.
            models.Index(
                fields=["parent_run", "id", "cost", "status"],
                condition=Q(parent_run=None, status="done"),
                name="run_done_jobs",
            ),
            models.Index(fields=["ready_at"], condition=Q(ready_at__isnull=False), name="run_ready"),
            models.Index(fields=["lease_expires"], condition=Q(lease_expires__isnull=False), name="run_leased"),
            models.Index(fields=["parent_run", "gated", "position"], condition=Q(gated=True), name="run_gated"),
        ]

    def __str__(self) -> str:
        return self.label

    def get_absolute_url(self) -> str:
        return reverse("run", args=[self.id])

    @property
    def is_active(self) -> bool:
        return self.status in ACTIVE

    @property
    def shown_status(self) -> str:
        """To the engine a run whose children are at work is waiting. To someone watching, it is running."""
        return Status.RUNNING if self.status == Status.WAITING and self.open_children else self.status

    @property
    def can_cancel(self) -> bool:
        return self.status in UNFINISHED

    @property
    def can_resume(self) -> bool:
        return can_resume(self.status, self.partial)

    @property
    def duration(self) -> timedelta | None:
        return (self.finished_at or timezone.now()) - self.started_at if self.started_at else None
