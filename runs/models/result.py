from django.db import models

from runs.models.dataset import Item
from runs.models.fields import JSONText
from runs.models.run import Run


class Result(models.Model):
    """One row of a map's ranking, written by its reduce: every item has one, whether it ran or not."""

    run = models.ForeignKey(Run, models.DO_NOTHING, db_index=False, related_name="results")
    rank = models.IntegerField()
    item = models.ForeignKey(Item, models.DO_NOTHING, db_constraint=False, db_index=False, related_name="+")
    child = models.ForeignKey(Run, models.DO_NOTHING, null=True, db_constraint=False, db_index=False, related_name="+")
    status = models.CharField(max_length=8, choices={name: name for name in ("done", "dropped", "missing")})
    fields = JSONText(null=True)
    reason = models.TextField(blank=True)
    worker = models.CharField(max_length=10)
    reuse_key = models.CharField(max_length=24, null=True, help_text="How later runs find this answer.")  # noqa: DJ001
    plain_cost = models.BigIntegerField(null=True, help_text="What this item costs in a plain map.")

    class Meta:
        ordering = ["rank"]
        constraints = [models.UniqueConstraint(fields=["run", "rank"], name="one_result_per_rank")]
        indexes = [
            models.Index(fields=["run", "item", "rank"], name="result_of_item"),
            models.Index(fields=["reuse_key"], condition=models.Q(reuse_key__isnull=False), name="result_reuse"),
        ]
