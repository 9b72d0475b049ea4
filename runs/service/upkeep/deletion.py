"""Deleting jobs and datasets. What they cost stays on the books."""

from collections.abc import Iterator

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db import models
from django.db.models import Q, QuerySet

from runs import hooks
from runs.models import Dataset, Job, JobSource, Lesson, Pattern, Result, Run, SavedRecipe, Span, StoredPrompt
from runs.models.access import may_change, require_control, visible_runs
from runs.models.people import source_key
from runs.models.run import UNFINISHED, subtree
from runs.refusal import BadInput
from runs.service.upkeep.chunks import in_chunks
from runs.tasks import changing_runs


def delete_job(user: User, run: Run) -> None:
    _delete_jobs(user, [run])


def jobs_reading(dataset: Dataset) -> QuerySet[Run]:
    return Run.objects.filter(id__in=JobSource.objects.filter(source=source_key(dataset)).values("job_id"))


def require_dataset_owner(user: User, dataset: Dataset) -> None:
    if not may_change(user, dataset.owner_id):
        raise PermissionDenied("Only the person who uploaded this dataset, or an admin, may delete it.")


def require_unused(user: User, source: models.Model) -> None:
    """Of a dataset or project. Someone else's suite is not named, since it may be restricted."""
    for row in dependants(source):
        kind = row._meta.verbose_name
        is_named = hasattr(row, "owner_id") and may_change(user, row.owner_id)
        subject = f"The {kind} “{row}”" if is_named else f"A {kind}"
        raise BadInput(f"{subject} uses this {source._meta.verbose_name}. Delete that first.")


def dependants(source: models.Model) -> Iterator[models.Model]:
    """The rows, of any app, that keep it from being deleted."""
    for relation in source._meta.related_objects:
        if relation.on_delete is models.PROTECT:
            yield from relation.related_model._default_manager.filter(**{relation.field.name: source})  # type: ignore[union-attr]


def check_dataset(user: User, dataset: Dataset, with_runs: bool) -> list[Run]:
    """Raises what stands in the way of deleting it, or returns the jobs that would go with it."""
    require_dataset_owner(user, dataset)
    require_unused(user, dataset)
    for recipe in SavedRecipe.objects.all():
        if recipe.body.get("examples") == dataset.id:
            raise BadInput(f"The recipe “{recipe}” takes its examples from this dataset. Change that first.")
    jobs = list(jobs_reading(dataset).defer("spec", "output"))
    if jobs and not with_runs:
        raise BadInput(f"Jobs have read this dataset ({len(jobs):,}). Delete them first, or delete it with its runs.")
    if len(jobs) > (jobs_reading(dataset) & visible_runs(user)).count():
        raise PermissionDenied("A job that you may not see reads this dataset. Ask an admin to delete it.")
    if not all(may_change(user, job.owner_id) for job in jobs):
        raise PermissionDenied("Someone else's job read this dataset, and would go with it. Ask an admin to delete it.")
    check_jobs(user, jobs)
    return jobs


def delete_dataset(user: User, dataset: Dataset, with_runs: bool = False) -> None:
    """A run shows its dataset's items, so the runs that read it must go with it."""
    _delete_jobs(user, check_dataset(user, dataset, with_runs))
    Dataset.objects.filter(id=dataset.id).update(count=0)  # Nobody is offered it from here on.
    for chunk in in_chunks(dataset.items.all()):
        chunk.delete()
    dataset.delete()


def check_jobs(user: User, roots: list[Run]) -> None:
    """Raises what stands in the way of deleting any of them."""
    kept = set(hooks.KEPT_RUNS.collect())
    under_way = Q(parent_run=None, status__in=UNFINISHED) | ~Q(lease="", held=0)
    for root in roots:
        require_control(user, root)
        if root.parent_run_id:
            raise BadInput(f"A job is deleted from its root, which is {root.root_run_id}.")
        if root.id in kept:
            raise BadInput(f"Run {root.id} is behind a golden or a baseline, and is kept while its suite needs it.")
        if Run.objects.filter(subtree(root.id), under_way).exists():
            raise BadInput(f"Run {root.id} has not ended. Cancel it, and wait for its last calls to settle.")


def _delete_jobs(user: User, roots: list[Run]) -> None:
    with changing_runs() as tx:
        check_jobs(user, roots)
        for root in roots:
            Job.objects.filter(id=root.id).update(trimmed_at=tx.now)  # Nobody can resume it from here on.
    for root in roots:
        hooks.BEFORE_DELETING_JOB.collect(root.id)
        for learned in (Pattern, Lesson):
            learned.objects.filter(job_id=root.id).delete()
        tree = subtree(root.id, "run_id")
        for rows in (Result.objects.filter(tree), Span.objects.filter(tree), Run.objects.filter(subtree(root.id))):
            for chunk in in_chunks(rows):
                chunk.delete()
    _forget_unused_prompts()


def _forget_unused_prompts() -> None:
    """A job stores a prompt before its first span, so this waits for a deletion during which no job is at work."""
    unfinished, jobs = Run.objects.filter(parent_run=None, status__in=UNFINISHED), Job.objects.count()
    if unfinished.exists():
        return
    stored = set(StoredPrompt.objects.values_list("digest", flat=True))
    unused = stored - set(Span.objects.values_list("prompt_id", flat=True).distinct())
    with changing_runs():
        if not unfinished.exists() and Job.objects.count() == jobs:
            StoredPrompt.objects.filter(digest__in=unused).delete()
