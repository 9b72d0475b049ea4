"""Who may see and do what. Pages, the API and commands all ask here."""

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet

from runs.models.dataset import Dataset
from runs.models.run import Run


def visible_runs(user: User) -> QuerySet[Run]:
    return Run.objects.all()


def visible_datasets(user: User) -> QuerySet[Dataset]:
    return Dataset.objects.filter(count__gt=0)


def is_admin(user: User) -> bool:
    return user.is_superuser


def may_control(user: User, run: Run) -> bool:
    return is_admin(user) or run.root_run.owner_id == user.id


def require_admin(user: User) -> None:
    if not is_admin(user):
        raise PermissionDenied("Only an admin may do this.")


def require_control(user: User, run: Run) -> None:
    if not may_control(user, run):
        raise PermissionDenied("Only the person who launched this run, or an admin, may do this.")
