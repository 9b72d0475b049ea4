"""What the results table needs beside the ranking: its orderings, and people's corrections."""

from django.conf import settings
from django.db import models

from runs.models.dataset import Item
from runs.models.fields import JSONText
from runs.models.run import Run


class Ordering(models.Model):
    """A map's ranks grouped by one column's value, so that sorting, filtering and counting read no result."""

    run = models.ForeignKey(Run, models.CASCADE, db_index=False, related_name="orderings")
    column = models.TextField()
    values = JSONText(help_text="Ascending, with the empty value last.")
    ranks = JSONText(help_text="For each value, a list of ranks or a lone one.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "column"], name="one_ordering_per_column")]


class Correction(models.Model):
    """The right values for some of one result's fields. The worker's own answer stays in the result."""

    class Use(models.TextChoices):
        NONE = ""
        EXAMPLE = "example"
        TEST = "test"

    run = models.ForeignKey(Run, models.CASCADE, db_index=False, related_name="corrections")
    item = models.ForeignKey(Item, models.DO_NOTHING, db_constraint=False, db_index=False, related_name="+")
    fields = JSONText(default=dict)
    use = models.CharField(max_length=8, choices=Use, blank=True)
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    changed_at = models.DateTimeField(auto_now=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "item"], name="one_correction_per_item")]
