"""Adds generated jobs to a store, spread over 90 days, 20 people, 10 projects, 8 recipes and 2 models."""

import random
from datetime import timedelta
from typing import Any

ROLES = ("explorer", "depth_analyst", "verifier", "trend_analyst", "synthesizer")
JOBS_PER_SUITE, EVALUATIONS_PER_SUITE = 100, 50


def fill(spans: int, jobs: int, example: str) -> None:
    """`example` is the id of an evaluation, which is copied to give suites a history."""
    from django.contrib.auth.models import User
    from django.db import transaction
    from django.utils import timezone

    from runs.models import Project, Restriction, Run

    chance = random.Random(Run.objects.count())
    people = [User.objects.get_or_create(username=f"user{number}")[0] for number in range(20)]
    for number in range(10):
        Project.objects.get_or_create(id=str(number), name=f"project{number}", owner=people[0])
    Restriction.objects.get_or_create(source="project:0", name="project0")
    with transaction.atomic():
        for number in range(jobs):
            at = timezone.now() - timedelta(days=90 * (1 - (number + 1) / jobs))
            job = _add_job(chance, f"Job {number}", chance.choice(people), at, spans // jobs)
            if job.kind == "roles":
                _add_patterns(chance, job)
            if number % JOBS_PER_SUITE == 0:
                _add_suite(chance, example, job)


def _add_job(chance: random.Random, label: str, owner: Any, at: Any, calls: int) -> Any:
    from django.db import connection

    from runs.models import Job, JobSource, Run, Saving, Span, Spend
    from runs.models.bulk import insert_rows

    job_id, project = f"{chance.getrandbits(40):010x}", chance.randrange(10)
    cost, model = chance.randrange(10**4, 10**6), chance.choice(["cheap", "smart"])
    same = {"id": job_id, "owner": owner, "kind": chance.choice(["map", "research", "roles", "agent", "channel"])}
    root = {"root_run_id": job_id, "key": job_id, "label": label, "spec": "x" * 2000, "status": "done"}
    Run.objects.create(**same, **root, cost=cost * calls)
    names = {"project": f"project{project}", "recipe": f"recipe{chance.randrange(8)}"}
    job = Job.objects.create(**same, **names, expected=cost * calls, launched_at=at)
    JobSource.objects.create(job_id=job_id, source=f"project:{project}")
    Saving.objects.create(job_id=job_id, run_id=job_id, way="reuse", items=1, amount=cost, created_at=at)
    sums = {"cost": cost * calls, "calls": calls, "tokens": 500 * calls, "cache_saved": cost}
    Spend.objects.create(
        job_id=job_id, day=at.date(), model=model, dearest_cost=cost, dearest_run_id=f"{job_id}-0", **sums
    )
    stamp = connection.ops.adapt_datetimefield_value(at)
    child = {"parent_run_id": job_id, "root_run_id": job_id, "kind": "item", "role": "worker", "label": "An item"}
    child |= {"spec": "{}", "status": "done", "created_at": stamp}
    span = {"key": "call", "attempt": 1, "kind": "model", "state": "done", "model": model, "cost": cost}
    span |= {"started_at": stamp, "finished_at": stamp}
    with connection.cursor() as cursor:
        insert_rows(cursor, Run, (child | {"id": f"{job_id}-{n}", "key": str(n)} for n in range(calls)))
        insert_rows(cursor, Span, (span | {"run_id": f"{job_id}-{n}"} for n in range(calls)))
    return job


def _add_patterns(chance: random.Random, job: Any) -> None:
    from runs.models import Lesson, Pattern

    study = {"job_id": job.id, "study_id": job.id, "project_id": job.project.removeprefix("project"), "task": "A task"}
    counts = {"cost": 10**6, "citations": 9, "citations_passed": 8, "claims": 7, "claims_used": 4, "reward": 0.7}
    outcomes = chance.choices(["done", "failed"], [19, 1], k=len(ROLES))
    Pattern.objects.bulk_create(
        Pattern(**study, **counts, role=role, run_id=f"{job.id}-{number}", outcome=outcome)
        for number, (role, outcome) in enumerate(zip(ROLES, outcomes, strict=True))
    )
    Lesson.objects.create(**study, owner=job.owner, text="Read the tests first.", terms="task")


def _add_suite(chance: random.Random, example: str, job: Any) -> None:
    from evals.models import Evaluation

    evaluation = Evaluation.objects.get(id=example)
    suite = evaluation.suite
    suite.id, suite.name = job.id, f"Suite {job.id}"
    suite.save(force_insert=True)
    for number in range(EVALUATIONS_PER_SUITE):
        evaluation.id, evaluation.suite, evaluation.run = f"{job.id}-{number}", suite, None
        evaluation.created_at = job.launched_at + timedelta(minutes=number)
        evaluation.verdict = chance.choice(["pass", "pass", "regression"])
        evaluation.save(force_insert=True)
