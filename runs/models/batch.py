from django.db import models
from django.db.models import Q
from django.utils import timezone

from runs.models.fields import JSONText, counter, new_id
from runs.models.run import Run


class BatchState(models.TextChoices):
    BLOCKED = "blocked"  # It has no requests: it stands for calls whose holds do not fit yet.
    GATHERING = "gathering"
    SENDING = "sending"  # The provider may or may not have it.
    SENT = "sent"
    ENDED = "ended"


class Batch(models.Model):
    """Calls of one job that go to the provider together. Its spans keep their holds while it waits."""

    id = models.CharField(primary_key=True, max_length=20, default=new_id)
    root_run = models.ForeignKey(Run, models.CASCADE, related_name="batches")
    state = models.CharField(max_length=10, choices=BatchState, default=BatchState.GATHERING)
    count = counter()
    size = models.BigIntegerField(default=0, help_text="In bytes. While blocked: the hold that did not fit.")
    provider_id = models.CharField(max_length=200, blank=True)
    ruled_out = JSONText(default=list, help_text="The provider's batches that looked like this one and were not.")
    cancelled = models.BooleanField(default=False)
    rejections = counter()
    error = models.TextField(blank=True)

    # A worker looks at the batch when it is due, and no other does until `taken_until`.
    due_at = models.DateTimeField(null=True)
    taken_by = models.CharField(max_length=20, blank=True)
    taken_until = models.DateTimeField(default=timezone.now)

    joined_at = models.DateTimeField(default=timezone.now)
    sent_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [models.Index(fields=["due_at"], condition=Q(due_at__isnull=False), name="batch_open")]
