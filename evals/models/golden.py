from django.conf import settings
from django.db import models
from django.urls import reverse

from evals.models.suite import Suite
from runs.models import Dataset, Run
from runs.models.fields import JSONText, new_id


class Golden(models.Model):
    """One version of a suite's right answers. Once it is approved, neither it nor its labels change."""

    id = models.CharField(primary_key=True, max_length=20, default=new_id)
    suite = models.ForeignKey(Suite, models.CASCADE, related_name="goldens")
    version = models.IntegerField()
    source = models.TextField()
    notes = JSONText(default=list)
    created_at = models.DateTimeField(auto_now_add=True)
    approved_at = models.DateTimeField(null=True)
    approved_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")

    dataset = models.ForeignKey(Dataset, models.PROTECT, related_name="goldens")
    items_digest = models.CharField(max_length=24)
    schema = JSONText()
    compared = JSONText(help_text="The fields that an evaluation is scored on.")
    sort = JSONText(help_text="The reduce that ranked the labels. Empty if they have no ranking.")
    order = JSONText(default=dict, help_text="That reduce's order of values.")
    digest = models.CharField(max_length=24, blank=True, help_text="Of the labels. Once set, they cannot change.")

    # The sequential pass, if the labels began as one.
    run = models.ForeignKey(Run, models.DO_NOTHING, null=True, db_constraint=False, related_name="+")
    cost = models.BigIntegerField(null=True)
    seconds = models.FloatField(null=True)
    accuracy = models.FloatField(null=True, help_text="The share of the pass's values that review left standing.")

    class Meta:
        ordering = ["-version"]
        constraints = [models.UniqueConstraint(fields=["suite", "version"], name="one_golden_per_version")]

    def __str__(self) -> str:
        return f"Golden v{self.version}"

    def get_absolute_url(self) -> str:
        return reverse("golden", args=[self.id])


class Label(models.Model):
    class Origin(models.TextChoices):
        SEQUENTIAL = "sequential"
        IMPORTED = "imported"
        RUN = "run"
        CORRECTED = "corrected"

    golden = models.ForeignKey(Golden, models.CASCADE, db_index=False, related_name="labels")
    item_id = models.CharField(max_length=300)
    fields = JSONText(null=True, help_text="Empty while the item has no label.")
    origin = models.CharField(max_length=12, choices=Origin)
    corrected_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, db_index=False, related_name="+"
    )
    original = JSONText(null=True, help_text="What a correction replaced.")
    child_id = models.CharField(max_length=120, blank=True, help_text="The run that gave the label.")
    cost = models.BigIntegerField(default=0)
    # Approval freezes both. Labels that reduce cannot tell apart share a tier.
    place = models.IntegerField()
    tier = models.IntegerField(default=0)

    class Meta:
        ordering = ["place"]
        constraints = [models.UniqueConstraint(fields=["golden", "item_id"], name="one_label_per_item")]
        indexes = [models.Index(fields=["golden", "place"], name="label_order")]
