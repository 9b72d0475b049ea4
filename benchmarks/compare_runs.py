"""Compares two finished maps of many items, then times the evaluation's pages.

The two runs are written straight into a scratch database, since making them is not what is measured. The comparison
is launched through the service and executed by a real worker.
"""

import os
import random
import tempfile
import time
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.harness import Row, p95, peak_megabytes, start_django, timed

ITEMS, LEVELS = 100_000, 5
RECIPE = {
    "worker": "rules",
    "schema": {"type": "object", "properties": {"sev": {"type": "integer"}, "team": {"enum": ["a", "b", "c"]}}},
    "rules": [{"set": {"sev": 1, "team": "a"}}],
    "reduce": {"sort": ["-sev"]},
}


def finished_map(user: Any, dataset: Any, wrong_share: float) -> Any:
    from django.utils import timezone

    from evals.store.bulk import insert_in_chunks
    from runs.models import Caps, Result, Run
    from runs.models.fields import new_id, to_json
    from runs.strategies.map_reduce.plan import MapSpec
    from runs.strategies.map_reduce.quote import quote

    spec, run_id, now = MapSpec(dataset=dataset.id, recipe=RECIPE), new_id(), timezone.now()
    plan = quote(spec, user, Caps.current()).plan.model_dump(mode="json")
    ended = {"kind": "map", "status": "done", "started_at": now, "finished_at": now, "owner": user, "label": "Large"}
    run = Run.objects.create(
        id=run_id, root_run_id=run_id, key=run_id, spec=plan, launch=spec.model_dump(mode="json"), **ended
    )
    chance = random.Random(wrong_share)
    ids = dataset.items.values_list("id", flat=True)
    answers = sorted((((row + (chance.random() < wrong_share)) % LEVELS, row) for row in ids), reverse=True)
    child = {
        "parent_run_id": run_id,
        "root_run_id": run_id,
        "kind": "item",
        "role": "worker",
        "label": "",
        "spec": "{}",
    }
    child |= {"status": "done", "created_at": now.isoformat(" ")}
    insert_in_chunks(Run, (child | {"id": f"{run_id}-{row}", "key": str(row)} for _, row in answers))
    result = {"run_id": run_id, "status": "done", "reason": "", "worker": "rules"}
    rows = (
        result
        | {"rank": rank, "item_id": row, "child_id": f"{run_id}-{row}"}
        | {"fields": to_json({"sev": sev, "team": "abc"[row % 3]})}
        for rank, (sev, row) in enumerate(answers, 1)
    )
    insert_in_chunks(Result, rows)
    return run


def rows(options: Namespace) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as home:
        start_django(Path(home))
        yield from _measure()


def _measure() -> Iterator[Row]:
    from django.test import Client

    from evals.models import Evaluation
    from evals.service import evaluations, goldens, suites
    from evals.specs import EvalSpec
    from runs.service.uploads import import_lines
    from runs.tasks import shared_worker
    from swarmweb.accounts.people import first_admin

    user = first_admin()
    dataset = import_lines(user, "\n".join(f"Ticket {number}" for number in range(ITEMS)))
    trusted, *candidates = (finished_map(user, dataset, wrong) for wrong in (0, 0.15, 0.25))
    suite = suites.suite_from_run(user, trusted, size=ITEMS)
    golden = goldens.approve(user, goldens.adopt_run(user, suite, trusted))
    with shared_worker():
        for run in candidates:  # The first becomes the baseline, and the second is timed.
            began = time.perf_counter()
            launched = evaluations.evaluate(user, EvalSpec(suite=suite.id, finished=run.id))
            while (evaluation := Evaluation.objects.get(id=launched.id)).state == "running":
                time.sleep(0.2)
            seconds = time.perf_counter() - began
            evaluations.accept(user, evaluation)
    measured = f"{seconds:.1f} s in {peak_megabytes(os.getpid())} MB"
    yield Row("Comparing two finished runs of 100,000 items", "Under 15 s", measured, seconds < 15)

    client = Client(headers={"host": "localhost"})
    client.force_login(user)
    page, labels = evaluation.get_absolute_url(), golden.get_absolute_url()
    deep = [
        f"{page}?page={ITEMS // 110}",
        f"{page}?cause=misscored&page={ITEMS // 110}",
        f"{labels}?page={ITEMS // 25}",
    ]
    urls = ["/evals/", suite.get_absolute_url(), page, labels, *deep]
    assert all(client.get(url).status_code == 200 for url in urls)
    slowest = max(p95([timed(client.get, url) for _ in range(20)]) for url in urls)
    yield Row(
        "That evaluation's pages, in process", "p95 under 200 ms", f"slowest p95 {1000 * slowest:.0f} ms", slowest < 0.2
    )
