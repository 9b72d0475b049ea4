from django.db import models
from django.utils import timezone

from runs.models.fields import counter
from runs.models.job import Job
from runs.models.run import Run


class Saving(models.Model):
    """What one way of paying less saved a map, against one full-price call for each item."""

    class Way(models.TextChoices):
        REUSE = "reuse", "Reuse"
        LOCAL = "local", "Local classifier"
        BATCH = "batch", "Batch"
        CACHE = "cache", "Prompt caching"

    run = models.ForeignKey(Run, models.CASCADE, db_index=False, related_name="savings")
    job = models.ForeignKey(Job, models.DO_NOTHING, db_constraint=False, db_index=False, related_name="+")
    way = models.CharField(max_length=8, choices=Way)
    items = models.IntegerField()
    amount = models.BigIntegerField(help_text="Negative for a cache that was written and hardly read.")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["run", "way"], name="one_saving_per_way")]


class RecipeUse(models.Model):
    """What a map measured of its recipe, which sharpens the next quote."""

    run = models.OneToOneField(Run, models.CASCADE, primary_key=True, related_name="recipe_use")
    digest = models.CharField(max_length=24, db_index=True)
    created_at = models.DateTimeField(default=timezone.now)

    # Over the items that the model was asked about, repairs included.
    asked = counter()
    text_bytes = counter()
    prompt_tokens = counter()
    output_tokens = counter()
    prefix_tokens = models.BigIntegerField(null=True, help_text="How much the provider cached. Null after a batch.")

    # Over the items that a cascade routed.
    routed = counter()
    kept = counter()


class TextVector(models.Model):
    """The embedding of an item's text. Only a cache: any row may be deleted at any time."""

    digest = models.CharField(primary_key=True, max_length=24)
    vector = models.BinaryField()
    created_at = models.DateTimeField(default=timezone.now)
