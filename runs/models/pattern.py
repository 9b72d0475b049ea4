"""The pattern bank: what the roles of a swarm did, and what was learnt from it."""

from django.conf import settings
from django.db import models
from django.utils import timezone

from runs.models.fields import PathId

MAX_LESSON_LENGTH = 600


class FromStudy(models.Model):
    job_id = PathId(max_length=120)
    study_id = PathId(max_length=120, db_index=True, help_text="The run that wrote the report.")
    project_id = models.CharField(max_length=20, blank=True)
    task = models.TextField()
    role = models.CharField(max_length=40, blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        abstract = True


class Pattern(FromStudy):
    """What one role did for one task."""

    run_id = models.CharField(max_length=120, unique=True)
    outcome = models.CharField(max_length=12, help_text="The run's status, or partial.")
    reason = models.TextField(blank=True)
    cost = models.BigIntegerField()
    citations = models.IntegerField()
    citations_passed = models.IntegerField()
    claims = models.IntegerField()
    claims_used = models.IntegerField(null=True, help_text="Empty if no synthesis chose among them.")
    rating = models.IntegerField(null=True)
    reward = models.FloatField(null=True)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"{self.role} in {self.study_id}"

    def measured_reward(self) -> float | None:
        """The mean of the shares that were measured. Shares, not counts, so that writing more earns nothing."""
        if self.outcome not in ("done", "partial"):
            return 0.0
        shares = []
        if self.citations:
            shares.append(self.citations_passed / self.citations)
        if self.claims_used is not None:
            shares.append(self.claims_used / max(self.claims, 1))
        if self.rating is not None:
            shares.append((self.rating - 1) / 4)
        return sum(shares) / len(shares) if shares else None


class Lesson(FromStudy):
    """Advice for later, similar tasks. Without a role, it is for every role."""

    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    text = models.TextField(max_length=MAX_LESSON_LENGTH)
    terms = models.TextField(help_text="The task's word stems, by which similar tasks are found.")
    enabled = models.BooleanField(default=True)

    class Meta:
        ordering = ["-id"]
        indexes = [models.Index(fields=["project_id", "-id"], name="lesson_by_project")]

    def __str__(self) -> str:
        return self.text
