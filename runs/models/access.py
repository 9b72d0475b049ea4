"""Who may see and do what. Pages, the API, event streams, MCP and commands all ask here."""

from collections.abc import Iterable
from typing import Any, TypeVar

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db.models import CharField, Exists, Model, OuterRef, QuerySet, Value
from django.db.models.functions import Cast, Concat

from runs.models.dataset import Dataset
from runs.models.job import JobSource
from runs.models.people import Restriction, Role, Viewer
from runs.models.project import Project, Snapshot
from runs.models.run import Run, root_of

Row = TypeVar("Row", bound=Model)


def role_of(user: User) -> Role:
    if user.is_superuser:
        return Role.ADMIN
    return Role.VIEWER if hasattr(user, "viewer") else Role.MEMBER


def set_role(user: User, role: str) -> None:
    user.is_superuser = user.is_staff = role == Role.ADMIN
    user.save()
    if role == Role.VIEWER:
        Viewer.objects.get_or_create(user_id=user.id)
    else:
        Viewer.objects.filter(user_id=user.id).delete()
    user.refresh_from_db()


def is_admin(user: User) -> bool:
    return role_of(user) == Role.ADMIN


def may_launch(user: User) -> bool:
    return role_of(user) != Role.VIEWER


def may_change(user: User, owner_id: int | None) -> bool:
    """Members change what is their own, and admins anything."""
    return is_admin(user) or (owner_id == user.id and may_launch(user))


def may_control(user: User, run: Run) -> bool:
    return is_admin(user) or may_change(user, run.root_run.owner_id)


def require_admin(user: User) -> None:
    if not is_admin(user):
        raise PermissionDenied("Only an admin may do this.")


def require_member(user: User) -> None:
    if not may_launch(user):
        raise PermissionDenied("A viewer may only read. An admin can make you a member.")


def require_control(user: User, run: Run) -> None:
    require_member(user)
    if not may_control(user, run):
        raise PermissionDenied("Only the person who launched this run, or an admin, may do this.")


def visible_sources(user: User, sources: QuerySet[Row]) -> QuerySet[Row]:
    """Of these projects or datasets, those that are open to everyone or restricted to people who include the user."""
    if is_admin(user):
        return sources
    key = Concat(Value(f"{sources.model._meta.model_name}:"), Cast("pk", CharField()))
    return sources.alias(source_key=key).exclude(source_key__in=_closed_sources(user))


def visible_by_source(user: User, rows: QuerySet[Row], sources: str) -> QuerySet[Row]:
    """Of rows that list what they were made from, those the user may see. `sources` is the lookup of those keys."""
    return rows if is_admin(user) else rows.exclude(**{f"{sources}__in": _closed_sources(user)})


def visible_by_job(user: User, rows: QuerySet[Row], job_id: str) -> QuerySet[Row]:
    """Of rows that came of jobs, those the user may see. `job_id` is the lookup of the root run's id."""
    return rows if is_admin(user) else _without_readers_of(_closed_sources(user), rows, job_id)


def usable_by_job(run_id: str, rows: QuerySet[Row], job_id: str) -> QuerySet[Row]:
    """Of rows that came of other jobs, such as patterns, those that this run may take in.

    Whoever sees this run will see them too, so it must itself read every restricted source that they came of.
    """
    return _without_readers_of(Restriction.objects.exclude(source__in=sources_read(run_id)), rows, job_id)


def reusable_with(own: Iterable[Any], rows: QuerySet[Row], job_id: str) -> QuerySet[Row]:
    """Of answers from other jobs, those for a job that reads these sources: all that everyone who sees it may see."""
    closed = Restriction.objects.all()
    if limits := list(Restriction.objects.filter(source__in=own)):
        audience = User.objects.filter(is_superuser=False)
        for limit in limits:
            audience = audience.filter(id__in=limit.people.values("id"))
        let_in = Restriction.people.through.objects.filter(restriction=OuterRef(OuterRef("pk"))).values("user")
        closed = closed.filter(Exists(audience.exclude(id__in=let_in)))
    return _without_readers_of(closed, rows, job_id)


def sources_read(run_id: str) -> QuerySet[Any]:
    return JobSource.objects.filter(job_id=root_of(run_id)).values("source")


def visible_runs(user: User) -> QuerySet[Run]:
    return visible_by_job(user, Run.objects.all(), "root_run_id")


def visible_datasets(user: User) -> QuerySet[Dataset]:
    datasets = visible_sources(user, Dataset.objects.filter(count__gt=0))
    return datasets if is_admin(user) else datasets.exclude(origins__source__in=_closed_sources(user))


def visible_projects(user: User) -> QuerySet[Project]:
    return visible_sources(user, Project.objects.defer("issues"))


def visible_snapshots(user: User) -> QuerySet[Snapshot]:
    return Snapshot.objects.filter(project__in=visible_projects(user).order_by())


def still_sees(user: User, run: Run) -> bool:
    """For a stream, which may outlast the user's account or their place on a restriction."""
    current = User.objects.filter(id=user.id, is_active=True).first()
    return current is not None and visible_runs(current).filter(id=run.id).exists()


def _closed_sources(user: User) -> QuerySet[Any]:
    return Restriction.objects.exclude(people=user).order_by().values("source")


def _without_readers_of(restrictions: QuerySet[Any], rows: QuerySet[Row], job_id: str) -> QuerySet[Row]:
    readers = JobSource.objects.filter(source__in=restrictions.values("source"))
    return rows.exclude(**{f"{job_id}__in": readers.values("job_id")})
