from datetime import timedelta

from django.db import models
from django.db.models import Q

from runs.llm.prices import Usage
from runs.models.batch import Batch
from runs.models.fields import JSONText, counter
from runs.models.run import Run


class SpanState(models.TextChoices):
    HELD = "held"
    DONE = "done"
    FAILED = "failed"  # Cost nothing.
    UNCONFIRMED = "unconfirmed"  # May have been billed, so it is charged its whole hold.
    REFUSED = "refused"  # Never sent: a budget had no room.


class StoredPrompt(models.Model):
    """The shared part of many requests, with the prices that they were charged at."""

    digest = models.CharField(primary_key=True, max_length=24)
    body = JSONText()
    model = JSONText()


class Span(models.Model):
    """One attempt at one keyed step: journal entry, ledger line and trace row at once."""

    run = models.ForeignKey(Run, models.DO_NOTHING, db_index=False, related_name="spans")
    key = models.CharField(max_length=200)
    attempt = models.IntegerField()
    kind = models.CharField(max_length=20)
    state = models.CharField(max_length=12, choices=SpanState)
    error = models.TextField(default="", db_default="")

    # A replay returns a key's last attempt if it is final. `epoch` is the run's count of resumes at the time.
    final = models.BooleanField(default=False, db_default=False)
    epoch = counter()
    fingerprint = models.CharField(max_length=24, default="", db_default="")

    model = models.CharField(max_length=200, default="", db_default="")
    prompt = models.ForeignKey(StoredPrompt, models.DO_NOTHING, null=True, db_constraint=False, db_index=False)
    request = JSONText(null=True, help_text="For a call: the messages added since the call whose key is `after`.")
    reply = JSONText(null=True)
    batch = models.ForeignKey(Batch, models.DO_NOTHING, null=True, db_constraint=False, db_index=False)

    hold = counter()
    cost = counter()
    input_tokens = counter()
    output_tokens = counter()
    cache_read_tokens = counter()
    cache_write_tokens = counter()
    cache_write_1h_tokens = counter()
    web_searches = counter()

    started_at = models.DateTimeField()
    finished_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "key", "attempt"], name="one_span_per_attempt")]
        indexes = [
            models.Index(fields=["run"], condition=Q(finished_at=None), name="span_held"),
            models.Index(fields=["batch"], condition=Q(batch__isnull=False), name="span_batched"),
        ]

    def __str__(self) -> str:
        return f"{self.run_id} {self.key}"

    @property
    def usage(self) -> Usage:
        return Usage(
            self.input_tokens,
            self.output_tokens,
            self.cache_read_tokens,
            self.cache_write_tokens,
            self.cache_write_1h_tokens,
            self.web_searches,
        )

    @property
    def duration(self) -> timedelta | None:
        return self.finished_at - self.started_at if self.finished_at else None
