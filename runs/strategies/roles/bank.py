"""The pattern bank's rows: what a study leaves there, and what a later one recalls."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from django.db.models import QuerySet

from runs.engine.children import storable
from runs.models import Lesson, Pattern, Run, Status
from runs.models.access import usable_by_job
from runs.models.run import root_of, subtree
from runs.strategies.roles.dossier import Part
from runs.strategies.roles.similarity import ALIKE, ALIKE_IN_MEANING, UNLIKE_IN_MEANING, likeness, nearness, terms_of

RECALLED = 5
SEARCHED = 20_000
SEARCHED_BY_MEANING = 1000


@dataclass(frozen=True)
class Bank:
    """The bank as one study sees it."""

    study_id: str
    project_id: str
    task: str

    def recall(self, roles: list[str]) -> list[dict[str, Any]]:
        """The lessons for these roles from the most similar tasks, of this project only."""
        lessons = Lesson.objects.filter(project_id=self.project_id, enabled=True, role__in=["", *roles])
        lessons = usable_by_job(self.study_id, lessons, "job_id")
        alike = self._by_words(lessons)
        if len(alike) < RECALLED:
            alike += self._by_meaning(lessons.exclude(id__in=alike))
        found = {row["id"]: row for row in lessons.filter(id__in=alike).values("id", "role", "text", "study_id")}
        distinct: dict[tuple[str, str], dict[str, Any]] = {}
        for lesson in filter(None, map(found.get, alike)):
            distinct.setdefault((lesson["role"], lesson["text"]), dict(lesson))
        return list(distinct.values())[:RECALLED]

    def patterns(self, parts: list[Part]) -> list[Pattern]:
        synthesized = any(part.findings is None and part.run.status == Status.DONE for part in parts)
        return [self._pattern(part, synthesized) for part in parts]

    def store_patterns(self, patterns: list[Pattern]) -> None:
        """A role that a resume ran again replaces its earlier pattern, and keeps the user's rating."""
        earlier = Pattern.objects.filter(study_id=self.study_id)
        rating = earlier.values_list("rating", flat=True).first()
        earlier.filter(run_id__in=[pattern.run_id for pattern in patterns]).delete()
        for pattern in patterns:
            pattern.id, pattern.rating = None, rating
            pattern.reward = pattern.measured_reward()
        Pattern.objects.bulk_create(patterns)

    def store_lessons(self, lessons: list[dict[str, str]]) -> None:
        owner_id = Run.objects.values_list("owner_id", flat=True).get(id=root_of(self.study_id))
        terms = terms_of(self.task)
        shared = self._columns | {"owner_id": owner_id, "terms": " ".join(sorted(terms))}
        for lesson in lessons:
            advice = {"role": "" if lesson["role"] == "all" else lesson["role"], "text": storable(lesson["text"])}
            # Learning it again must not bring back a lesson that somebody switched off.
            same = Lesson.objects.filter(project_id=self.project_id, **advice).values_list("terms", flat=True)
            if all(likeness(terms, set(known.split())) < ALIKE for known in same):
                Lesson.objects.create(**advice, **shared)

    def _by_words(self, lessons: QuerySet[Lesson]) -> list[int]:
        wanted = terms_of(self.task)
        rows = lessons.values_list("id", "terms")[:SEARCHED]
        scores = sorted(((likeness(wanted, set(terms.split())), number) for number, terms in rows), reverse=True)
        alike = [number for score, number in scores[: 10 * RECALLED] if score >= ALIKE]
        tasks = dict(lessons.filter(id__in=alike).values_list("id", "task"))
        near = nearness(self.task, list(set(tasks.values())))
        return [number for number in alike if near.get(tasks.get(number, ""), 1) >= UNLIKE_IN_MEANING]

    def _by_meaning(self, lessons: QuerySet[Lesson]) -> list[int]:
        of_task = defaultdict(list)
        for number, task in lessons.values_list("id", "task")[:SEARCHED_BY_MEANING]:
            of_task[task].append(number)
        alike = (task for task, near in nearness(self.task, list(of_task)).items() if near >= ALIKE_IN_MEANING)
        return [number for task in alike for number in of_task[task]]

    @property
    def _columns(self) -> dict[str, Any]:
        ids = {"job_id": root_of(self.study_id), "study_id": self.study_id, "project_id": self.project_id}
        return ids | {"task": self.task}

    def _pattern(self, part: Part, synthesized: bool) -> Pattern:
        found = part.findings
        return Pattern(
            **self._columns,
            run_id=part.run.id,
            role=part.role.name,
            outcome=part.outcome,
            reason=part.run.reason,
            cost=part.run.cost,
            citations=found.citations if found else 0,
            citations_passed=found.citations_passed if found else 0,
            claims=len(found.claims) + len(found.rejected_claims) if found else 0,
            claims_used=sum(claim.used for claim in found.claims) if found and synthesized else None,
        )


def forget_job(job_id: str) -> list[None]:
    """Patterns and lessons repeat a job's task, so they go when it is deleted."""
    for table in (Pattern, Lesson):
        table.objects.filter(subtree(job_id, "study_id")).delete()
    return []
