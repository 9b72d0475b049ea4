"""Fills a store with generated jobs, spread over 90 days, 20 people, 10 projects, 8 recipes and 2 models."""

import random
from datetime import timedelta


def fill(spans: int, jobs: int) -> None:
    from django.contrib.auth.models import User
    from django.db import connection, transaction
    from django.utils import timezone

    from runs.models import Job, JobSource, Restriction, Run, Saving, Span, Spend
    from runs.models.bulk import insert_rows

    chance = random.Random(1)
    people = User.objects.bulk_create(User(username=f"user{number}") for number in range(20))
    Restriction.objects.create(source="project:0", name="project0")
    with transaction.atomic(), connection.cursor() as cursor:
        for number in range(jobs):
            job_id, owner, project = f"{chance.getrandbits(40):010x}", chance.choice(people), chance.randrange(10)
            at = timezone.now() - timedelta(days=90 * (1 - (number + 1) / jobs))
            calls = spans // jobs
            cost, model = chance.randrange(10**4, 10**6), chance.choice(["cheap", "smart"])
            same = {
                "id": job_id,
                "owner": owner,
                "kind": chance.choice(["map", "research", "roles", "agent", "channel"]),
            }
            Run.objects.create(
                **same,
                root_run_id=job_id,
                key=job_id,
                label=f"Job {number}",
                spec="x" * 2000,
                status="done",
                cost=cost * calls,
            )
            names = {"project": f"project{project}", "recipe": f"recipe{chance.randrange(8)}"}
            Job.objects.create(**same, **names, expected=cost * calls, launched_at=at)
            JobSource.objects.create(job_id=job_id, source=f"project:{project}")
            Saving.objects.create(job_id=job_id, run_id=job_id, way="reuse", items=1, amount=cost, created_at=at)
            sums = {"cost": cost * calls, "calls": calls, "tokens": 500 * calls, "cache_saved": cost}
            Spend.objects.create(
                job_id=job_id, day=at.date(), model=model, dearest_cost=cost, dearest_run_id=f"{job_id}-0", **sums
            )
            stamp = connection.ops.adapt_datetimefield_value(at)
            child = {
                "parent_run_id": job_id,
                "root_run_id": job_id,
                "kind": "item",
                "role": "worker",
                "label": "An item",
            }
            child |= {"spec": "{}", "status": "done", "created_at": stamp}
            insert_rows(cursor, Run, (child | {"id": f"{job_id}-{n}", "key": str(n)} for n in range(calls)))
            span = {"key": "call", "attempt": 1, "kind": "model", "state": "done", "model": model, "cost": cost}
            span |= {"started_at": stamp, "finished_at": stamp}
            insert_rows(cursor, Span, (span | {"run_id": f"{job_id}-{n}"} for n in range(calls)))
