"""A suite is as visible as everything that it came of, and everything in it is as visible as the suite."""

from collections.abc import Iterable

from django.apps import apps
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db.models import Model, QuerySet

from evals.models import Evaluation, Golden, Suite, SuiteSource
from runs.models.access import may_change, visible_by_job, visible_by_source
from runs.refusal import BadInput


def follow_sources(suite: Suite, sources: Iterable[str]) -> None:
    SuiteSource.objects.bulk_create((SuiteSource(suite=suite, source=key) for key in sources), ignore_conflicts=True)


def sources_of(suite: Suite) -> list[Model]:
    """What a job of this suite reads. A source that was deleted keeps its restriction, so only its key is needed."""
    keys = (key.partition(":") for key in suite.sources.values_list("source", flat=True))
    others = [apps.get_model("runs", name)(pk=pk) for name, _, pk in keys if pk != suite.project_id]
    return [*filter(None, [suite.project]), *others]


def visible_suites(user: User) -> QuerySet[Suite]:
    return visible_by_source(user, Suite.objects.all(), "sources__source")


def visible_goldens(user: User) -> QuerySet[Golden]:
    goldens = Golden.objects.filter(suite__in=visible_suites(user).values("id"))
    return goldens.select_related("suite")


def visible_evaluations(user: User) -> QuerySet[Evaluation]:
    """One may also have read more than its suite does, such as a recipe's restricted examples."""
    evaluations = Evaluation.objects.filter(suite__in=visible_suites(user).values("id"))
    return visible_by_job(user, evaluations, "run_id").select_related("suite")


def find_suite(user: User, id_or_name: str) -> Suite:
    suites = visible_suites(user).select_related("dataset")
    found = list(suites.filter(id=id_or_name)) or list(suites.filter(name=id_or_name)[:2])
    if len(found) != 1:
        raise BadInput(f"Several suites are named “{id_or_name}”." if found else f"There is no suite “{id_or_name}”.")
    return found[0]


def may_curate(user: User, suite: Suite) -> bool:
    return may_change(user, suite.owner_id)


def require_curator(user: User, suite: Suite) -> None:
    if not may_curate(user, suite):
        raise PermissionDenied("Only the person who made this suite, or an admin, may do this.")
