from datetime import datetime

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from ninja import Body, Router
from pydantic import Field

from runs.api.common import ApiRequest, Problem, find_run, paged
from runs.models import Lesson, Pattern, SwarmRole
from runs.service import patterns
from runs.service.patterns import LessonChange, Rating, RoleYield
from runs.service.shapes import FromRow, Usd

router = Router(tags=["Roles"])


class RoleOut(FromRow):
    name: str
    brief: str
    stage: str
    share: int
    rank: int
    model: str


class FromStudy(FromRow):
    id: int
    study_id: str = Field(description="The run that wrote the report.")
    project_id: str
    task: str
    role: str
    created_at: datetime


class Measured(FromRow):
    cost_usd: Usd = Field(validation_alias="cost")
    citations: int
    citations_passed: int
    claims: int
    claims_used: int | None
    reward: float | None


class PatternOut(Measured, FromStudy):
    run_id: str
    outcome: str
    reason: str
    rating: int | None


class YieldOut(Measured):
    role: str
    runs: int
    failures: int
    cut_short: int


class LessonOut(FromStudy):
    text: str
    enabled: bool


@router.get("/roles", response=list[RoleOut])
@paged
def list_roles(request: ApiRequest) -> QuerySet[SwarmRole]:
    return SwarmRole.objects.all()


@router.get("/patterns", response={200: list[PatternOut], 422: Problem})
@paged
def list_patterns(request: ApiRequest, project: str = "") -> QuerySet[Pattern]:
    """One for each role's run, newest first."""
    return patterns.find_patterns(request.auth, project)


@router.get("/patterns/roles", response={200: list[YieldOut], 422: Problem})
@paged
def role_yields(request: ApiRequest, project: str = "") -> list[RoleYield]:
    """Each role's totals, and its mean reward."""
    return patterns.role_yields(patterns.find_patterns(request.auth, project))


@router.get("/lessons", response={200: list[LessonOut], 422: Problem})
@paged
def list_lessons(request: ApiRequest, project: str = "") -> QuerySet[Lesson]:
    return patterns.find_lessons(request.auth, project)


@router.patch("/lessons/{int:lesson_id}", response={200: LessonOut, 422: Problem})
def change_lesson(request: ApiRequest, lesson_id: int, change: Body[LessonChange]) -> Lesson:
    lesson = get_object_or_404(patterns.find_lessons(request.auth), id=lesson_id)
    return patterns.change_lesson(request.auth, lesson, change)


@router.post("/runs/{run_id}/rating", response={200: Rating, 422: Problem})
def rate(request: ApiRequest, run_id: str, rating: Body[Rating]) -> Rating:
    """Rates a role swarm's report from 1 to 5. It becomes part of each role's reward."""
    patterns.rate(request.auth, find_run(request, run_id), rating)
    return rating
