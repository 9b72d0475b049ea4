from typing import TYPE_CHECKING

from django.conf import settings
from django.db import models
from django.urls import reverse

from runs.models import Dataset
from runs.models.fields import JSONText, new_id

if TYPE_CHECKING:
    from evals.models.golden import Golden


class Suite(models.Model):
    """A slice of items or questions, the swarm to try on them, and what it must reach."""

    id = models.CharField(primary_key=True, max_length=20, default=new_id)
    name = models.CharField(max_length=100)
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="suites")
    from_file = models.BooleanField(default=False, help_text="Loading a suite file of this name updates it.")
    created_at = models.DateTimeField(auto_now_add=True)

    dataset = models.ForeignKey(Dataset, models.PROTECT, related_name="suites")
    items_digest = models.CharField(max_length=24)
    project = models.ForeignKey("runs.Project", models.PROTECT, null=True, related_name="suites")
    spec = JSONText(help_text="A launch spec, without its items or question.")
    recipe_name = models.CharField(max_length=100, blank=True)

    top = models.IntegerField()
    repeats = models.IntegerField()
    min_top_overlap = models.FloatField(null=True)
    max_cost = models.BigIntegerField(null=True)
    baseline = models.ForeignKey("Evaluation", models.SET_NULL, null=True, related_name="+")

    class Meta:
        ordering = ["name", "created_at"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("suite", args=[self.id])

    @property
    def kind(self) -> str:
        return self.spec["kind"]

    @property
    def golden(self) -> "Golden | None":
        """The version that evaluations are scored against: the one approved last."""
        return self.goldens.filter(approved_at__isnull=False).order_by("-approved_at").first()


class SuiteSource(models.Model):
    """A project or dataset that a suite's items or labels ever came of. The suite is restricted whenever one is."""

    suite = models.ForeignKey(Suite, models.CASCADE, db_index=False, related_name="sources")
    source = models.CharField(max_length=240)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["suite", "source"], name="one_row_per_suite_source")]
