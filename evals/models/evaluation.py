from functools import cached_property

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

from evals.models.golden import Golden
from evals.models.suite import Suite
from evals.scoring.report import Report
from runs.models import Run, Status
from runs.models.fields import JSONText


class Evaluation(models.Model):
    """One variant of a suite's swarm, scored against a golden and judged against a baseline."""

    id = models.CharField(primary_key=True, max_length=40)
    suite = models.ForeignKey(Suite, models.CASCADE, related_name="evaluations")
    golden = models.ForeignKey(Golden, models.CASCADE, related_name="evaluations")
    baseline = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")
    # Empty for a baseline that was read from a file.
    run = models.ForeignKey(Run, models.DO_NOTHING, null=True, db_constraint=False, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    variant = models.CharField(max_length=100, blank=True, help_text="Empty for the suite's own spec.")
    is_comparison = models.BooleanField(default=False, help_text="It scored earlier work, and stays out of history.")
    setup = JSONText(help_text="What was evaluated, as named texts that can be compared.")
    recipe_name = models.CharField(max_length=100, blank=True, db_index=True)
    recipe_digest = models.CharField(max_length=24, blank=True, db_index=True)

    # Empty until it is scored.
    verdict = models.CharField(max_length=12, blank=True)
    summary = models.TextField(blank=True)
    accuracy = models.FloatField(null=True, help_text="The mean over the fields.")
    top_overlap = models.FloatField(null=True)
    deterministic = models.BooleanField(default=False)
    misplaced = models.IntegerField(default=0)
    pass_cost = models.BigIntegerField(default=0)
    pass_seconds = models.FloatField(default=0)
    cost = models.BigIntegerField(default=0)
    findings = JSONText(null=True)

    review = models.CharField(max_length=12, blank=True, choices={name: name for name in ("accepted", "dismissed")})
    reviewed_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    note = models.TextField(blank=True)

    class Meta:
        ordering = ["-created_at", "id"]

    def __str__(self) -> str:
        return f"{self.created_at:%-d %b %Y, %H:%M:%S}" + f" · {self.variant}" * bool(self.variant)

    def get_absolute_url(self) -> str:
        return reverse("evaluation", args=[self.id])

    @property
    def is_scored(self) -> bool:
        return self.verdict in ("pass", "regression")

    @cached_property
    def report(self) -> Report | None:
        return Report.model_validate(self.findings) if self.findings else None

    @cached_property
    def unscored_run(self) -> Run | None:
        try:
            return None if self.verdict else self.run
        except Run.DoesNotExist:
            return None

    @property
    def state(self) -> str:
        """The verdict, or "running". A run that was paused or cancelled before its scoring is an error."""
        if (run := self.unscored_run) is None:
            return self.verdict or "error"
        # A run that is done has scored this since the row was read, so the next look finds the verdict.
        return "running" if run.is_active or run.status == Status.DONE else "error"

    @property
    def sentence(self) -> str:
        if self.verdict:
            return self.summary
        if self.state == "running":
            return "The swarm is still working."
        return f"Could not evaluate: {self.unscored_run.reason if self.unscored_run else 'its run is gone.'}"


class Case(models.Model):
    """What the swarm answered for one labelled item. It outlives the runs, so a baseline needs none of them."""

    evaluation = models.ForeignKey(Evaluation, models.CASCADE, db_index=False, related_name="cases")
    place = models.IntegerField(help_text="Misses come first, the most telling of them at the top.")
    item_id = models.CharField(max_length=300)
    cause = models.CharField(max_length=10, blank=True)
    change = models.CharField(max_length=10, blank=True)
    tries = JSONText(help_text="One Try for each repeat.")

    class Meta:
        ordering = ["place"]
        constraints = [models.UniqueConstraint(fields=["evaluation", "place"], name="one_case_per_place")]
        indexes = [models.Index(fields=["evaluation", "cause", "place"], name="case_causes")]
