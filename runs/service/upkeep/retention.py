"""Drops the prompts, replies and tool results of old jobs. Results, tokens, costs, goldens and baselines stay."""

from datetime import timedelta

from django.conf import settings
from django.utils import timezone

from runs import hooks
from runs.models import Job, Span
from runs.models.run import subtree
from runs.models.savings import TextVector
from runs.service.upkeep.chunks import in_chunks
from runs.tasks import changing_runs


def trim_old_jobs() -> int:
    if settings.RETENTION_DAYS <= 0:
        return 0
    cutoff = timezone.now() - timedelta(days=settings.RETENTION_DAYS)
    old = Job.objects.filter(trim_finished=False, run__finished_at__lt=cutoff, run__held=0)
    trimmed = 0
    for job_id in set(old.values_list("id", flat=True)) - set(hooks.KEPT_RUNS.collect()):
        with changing_runs() as tx:
            # It may have been resumed a moment ago. Once marked, it cannot be.
            if not old.filter(id=job_id).update(trimmed_at=tx.now):
                continue
        for chunk in in_chunks(Span.objects.filter(subtree(job_id, "run_id"))):
            chunk.update(request=None, reply=None)
        trimmed += Job.objects.filter(id=job_id).update(trim_finished=True)
    for chunk in in_chunks(TextVector.objects.filter(created_at__lt=cutoff)):
        chunk.delete()
    return trimmed
