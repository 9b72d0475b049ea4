import time

from django.db import models
from django.utils import timezone


class WorkerProcess(models.Model):
    """A worker's heartbeat."""

    id = models.CharField(primary_key=True, max_length=20)
    host = models.CharField(max_length=255)
    pid = models.IntegerField()
    slots = models.IntegerField()
    calls = models.IntegerField()
    open_runs = models.IntegerField()
    shared = models.BooleanField(help_text="False for a command, which executes only what it launched.")
    started_at = models.DateTimeField(auto_now_add=True)
    expires_at = models.DateTimeField()

    @classmethod
    def alive(cls) -> models.QuerySet["WorkerProcess"]:
        return cls.objects.filter(expires_at__gt=timezone.now())


class SlowDown(models.Model):
    """The provider's latest request to wait: a single row, which every worker reads before it holds for a call."""

    until = models.FloatField(help_text="Unix time.")
    over_limit = models.BooleanField()
    cause = models.TextField()

    @classmethod
    def recent(cls) -> "SlowDown | None":
        """Calls stay paced for a while after the wait itself is over."""
        return cls.objects.filter(until__gt=time.time() - 30).first()

    @property
    def seconds_left(self) -> float:
        return max(self.until - time.time(), 0)
