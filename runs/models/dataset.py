from django.conf import settings
from django.db import models

from runs.models.fields import JSONText, new_id


class Dataset(models.Model):
    """Uploaded items. It never changes, so a run can read it at any time and get the same answer."""

    id = models.CharField(primary_key=True, max_length=20, default=new_id)
    name = models.CharField(max_length=200)
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="datasets")
    count = models.IntegerField(default=0, help_text="Zero until the last item is stored.")
    columns = JSONText(default=list)
    id_column = models.TextField(blank=True)
    column_bytes = JSONText(default=dict, help_text="[total, largest] by column, so that a quote reads no item.")
    notes = JSONText(default=list, help_text="What the import left out or had to assume.")
    listed = models.BooleanField(default=True, help_text="False for a trial's sample or a recipe's examples.")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-created_at"]

    def __str__(self) -> str:
        return f"{self.name} ({self.count:,} item{'s' * (self.count != 1)})"


class Item(models.Model):
    dataset = models.ForeignKey(Dataset, models.CASCADE, db_index=False, related_name="items")
    position = models.IntegerField()
    item_id = models.CharField(max_length=300)
    fields = JSONText()

    class Meta:
        ordering = ["position"]
        constraints = [
            models.UniqueConstraint(fields=["dataset", "position"], name="one_item_per_position"),
            models.UniqueConstraint(fields=["dataset", "item_id"], name="one_item_per_id"),
        ]


class DatasetOrigin(models.Model):
    """A project or dataset that this one was copied from. Whoever may not see the origin may not see the copy."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="origins")
    source = models.CharField(max_length=240, db_index=True)
