"""The lists that pages and the API share."""

from django.contrib.auth.models import User
from django.db.models import OuterRef, QuerySet, Subquery

from runs.models import Run, Span
from runs.models.access import visible_runs
from runs.models.run import subtree


def find_jobs(user: User, status: str = "", kind: str = "", text: str = "", owner: str = "") -> QuerySet[Run]:
    filters = {"status": status, "kind": kind, "label__icontains": text.strip(), "owner__username": owner}
    jobs = visible_runs(user).filter(parent_run=None, **{name: value for name, value in filters.items() if value})
    return jobs.defer("spec", "launch").order_by("-created_at")


def spans_under(run_id: str) -> QuerySet[Span]:
    # A subquery, unlike a join, costs nothing when the spans are only counted or skipped.
    item_id = Subquery(Run.objects.filter(id=OuterRef("run_id")).values("item_id"))
    spans = Span.objects.filter(subtree(run_id, "run_id")).annotate(item_id=item_id)
    return spans.order_by("run_id", "key", "attempt")
