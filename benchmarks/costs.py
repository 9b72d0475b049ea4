"""Times /costs/ and the lists behind its figures over a large store.

python -m benchmarks.costs [--spans 1000000] [--jobs 10000]

The rows are generated: one job of a tenth of the spans, and the rest spread over 90 days, 20 people,
10 projects, 8 recipes and 2 models. The reader is a member, for whom one project is hidden.
"""

import argparse
import os
import random
import statistics
import tempfile
import time
from datetime import timedelta
from typing import Any

REQUESTS = 20
URLS = [
    "/costs/",
    "/costs/?since=2000-01-01",
    "/costs/?user=user3&model=smart",
    "/costs/runs/",
    "/costs/runs/?since=2000-01-01&page=150",
    "/costs/runs/?project=project4",
    "/costs/runs/?figure=finished",
    "/costs/runs/?figure=reuse",
    "/costs/runs/?figure=cache",
]


def fill(spans: int, jobs: int) -> Any:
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
            calls = spans // 10 if number == jobs - 1 else spans * 9 // 10 // (jobs - 1)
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
            Saving.objects.create(run_id=job_id, job_id=job_id, way="reuse", items=1, amount=cost, created_at=at)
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
    print(f"{Span.objects.count():,} spans in {jobs:,} jobs")
    return people[1]


def measure(user: Any) -> None:
    from django.db import connection
    from django.test import Client
    from django.test.utils import CaptureQueriesContext

    client = Client(HTTP_HOST="localhost")
    client.force_login(user)
    print("| Page | p95 ms | p95 CPU ms | Queries | KB |\n|---|---|---|---|---|")
    for url in URLS:
        with CaptureQueriesContext(connection) as queries:
            page = client.get(url)
        assert page.status_code == 200
        count, times = len(queries), []
        for _ in range(REQUESTS):
            wall, cpu = time.perf_counter(), time.process_time()
            client.get(url)
            times.append((time.perf_counter() - wall, time.process_time() - cpu))
        wall, cpu = (
            1000 * statistics.quantiles(column, n=20, method="inclusive")[-1] for column in zip(*times, strict=True)
        )
        print(f"| `{url}` | {wall:.0f} | {cpu:.0f} | {count} | {len(page.content) / 1000:.0f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--spans", type=int, default=1_000_000)
    parser.add_argument("--jobs", type=int, default=10_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(SWARMWEB_HOME=home, SWARMWEB_DATABASE_URL="")
        from swarmweb.startup import setup

        setup()
        measure(fill(options.spans, options.jobs))


if __name__ == "__main__":
    main()
