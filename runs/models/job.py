from django.conf import settings
from django.db import models
from django.utils import timezone

from runs.models.fields import JSONText, PathId
from runs.models.run import Run


class Job(models.Model):
    """What a launch's costs are grouped by. It has its root's id, and stays when the runs are deleted."""

    id = PathId(primary_key=True, max_length=120)
    run = models.ForeignObject(Run, models.DO_NOTHING, ["id"], ["id"], null=True, related_name="job")
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    kind = models.CharField(max_length=40)
    project = models.CharField(max_length=200, blank=True)
    recipe = models.CharField(max_length=200, blank=True)
    model_ids = JSONText(default=list)
    expected = models.BigIntegerField()
    launched_at = models.DateTimeField(default=timezone.now, db_index=True)

    # A job that has ended again since `exported_at` is sent again. No worker sends it before `export_after`.
    exported_at = models.DateTimeField(null=True)
    export_after = models.DateTimeField(default=timezone.now)
    # When its bodies began to be dropped, or its runs to be deleted. It cannot be resumed after that.
    trimmed_at = models.DateTimeField(null=True)
    trim_finished = models.BooleanField(default=False)


class JobSource(models.Model):
    """A project or dataset that a job reads. Whoever may not see the source may not see the job."""

    job = models.ForeignKey(Job, models.CASCADE, db_index=False, related_name="sources")
    source = models.CharField(max_length=240)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["job", "source"], name="one_row_per_job_source")]
        indexes = [models.Index(fields=["source", "job"], name="jobs_of_source")]
