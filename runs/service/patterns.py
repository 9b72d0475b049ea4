"""The pattern bank: what each role yields, users' ratings, and the lessons."""

from typing import Annotated

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import Avg, Count, Q, QuerySet, Sum
from pydantic import BaseModel, Field, StringConstraints

from runs.models import Lesson, Pattern, Run
from runs.models.access import may_change, require_control, visible_by_job
from runs.models.pattern import MAX_LESSON_LENGTH
from runs.refusal import BadInput
from runs.sources.projects import find_project
from runs.strategies.swarm import Strict

POOR_RATING = 2
REPORTED = Q(outcome__in=("done", "partial"))


class Rating(Strict):
    rating: int = Field(ge=1, le=5)


class LessonChange(Strict):
    text: (
        Annotated[str, StringConstraints(True, min_length=1, max_length=MAX_LESSON_LENGTH, pattern=r"^[^\x00]*$")]
        | None
    ) = None
    enabled: bool | None = None


class RoleYield(BaseModel):
    role: str
    runs: int
    failures: int
    cut_short: int
    cost: int
    citations: int
    citations_passed: int
    claims: int
    claims_used: int
    reward: float | None

    @property
    def cost_per_run(self) -> int:
        return self.cost // self.runs

    @property
    def cost_per_used_claim(self) -> int | None:
        return self.cost // self.claims_used if self.claims_used else None


def find_patterns(user: User, project: str = "") -> QuerySet[Pattern]:
    """Of real work only: an evaluation's repeats would outweigh it."""
    jobs = Run.objects.filter(parent_run=None, kind="roles").values("id")
    return visible_by_job(user, Pattern.objects.filter(_in_project(user, project), job_id__in=jobs), "job_id")


def find_lessons(user: User, project: str = "") -> QuerySet[Lesson]:
    return visible_by_job(user, Lesson.objects.filter(_in_project(user, project)), "job_id")


def role_yields(patterns: QuerySet[Pattern]) -> list[RoleYield]:
    """Claims count only where a synthesis could have used them."""
    totals = {name: Sum(name, default=0) for name in ("cost", "citations", "citations_passed", "claims_used")} | {
        "claims": Sum("claims", default=0, filter=Q(claims_used__isnull=False)),
        "runs": Count("id"),
        "failures": Count("id", filter=~REPORTED),
        "cut_short": Count("id", filter=Q(outcome="partial")),
        "reward": Avg("reward"),
    }
    rows = patterns.values("role").annotate(**{f"all_{name}": total for name, total in totals.items()}).order_by("role")
    return [RoleYield(role=row["role"], **{name: row[f"all_{name}"] for name in totals}) for row in rows]


def rate(user: User, run: Run, rating: Rating) -> None:
    """A poor rating also switches off the lessons that this report led to."""
    require_control(user, run)
    with transaction.atomic():
        if not (patterns := list(Pattern.objects.filter(study_id=run.id))):
            raise BadInput("Only a role swarm's report can be rated. Of several tasks, rate each one's own run.")
        for pattern in patterns:
            pattern.rating = rating.rating
            pattern.reward = pattern.measured_reward()
        Pattern.objects.bulk_update(patterns, ["rating", "reward"])
        if rating.rating <= POOR_RATING:
            Lesson.objects.filter(study_id=run.id).update(enabled=False)


def change_lesson(user: User, lesson: Lesson, change: LessonChange) -> Lesson:
    if not may_change(user, lesson.owner_id):
        raise PermissionDenied("Only the person whose run led to this lesson, or an admin, may change it.")
    if changed := change.model_dump(exclude_none=True):
        Lesson.objects.filter(id=lesson.id).update(**changed)
    return Lesson.objects.get(id=lesson.id)


def _in_project(user: User, project: str) -> Q:
    return Q(project_id=find_project(user, project).id) if project else Q()
