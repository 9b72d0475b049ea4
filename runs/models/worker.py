from django.db import models
from django.utils import timezone


class WorkerProcess(models.Model):
    """A worker's heartbeat."""

    id = models.CharField(primary_key=True, max_length=20)
    host = models.CharField(max_length=255)
    pid = models.IntegerField()
    slots = models.IntegerField()
    shared = models.BooleanField(help_text="False for a command, which executes only what it launched.")
    started_at = models.DateTimeField(auto_now_add=True)
    expires_at = models.DateTimeField()

    @classmethod
    def alive(cls) -> models.QuerySet["WorkerProcess"]:
        return cls.objects.filter(expires_at__gt=timezone.now())
