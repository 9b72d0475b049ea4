"""Compares two finished maps of many items, then times the evaluation's pages.

python -m benchmarks.compare_runs [ITEMS]

The two runs are written straight into a scratch database, since making them is not what is measured. The comparison
is launched through the service and executed by a real worker.
"""

import os
import random
import resource
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

LEVELS = 5
RECIPE = {
    "worker": "rules",
    "schema": {"type": "object", "properties": {"sev": {"type": "integer"}, "team": {"enum": ["a", "b", "c"]}}},
    "rules": [{"set": {"sev": 1, "team": "a"}}],
    "reduce": {"sort": ["-sev"]},
}


@contextmanager
def timed(name: str) -> Iterator[None]:
    wall, cpu = time.perf_counter(), time.process_time()
    yield
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    print(
        f"{name}: {time.perf_counter() - wall:.2f} s, {time.process_time() - cpu:.2f} s CPU, peak {peak} MB", flush=True
    )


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


def measure(count: int) -> None:
    from django.test import Client

    from evals.models import Evaluation
    from evals.service import evaluations, goldens, suites
    from evals.specs import EvalSpec
    from runs.service.uploads import import_lines
    from runs.tasks import shared_worker
    from swarmweb.accounts.people import first_admin

    user = first_admin()
    dataset = import_lines(user, "\n".join(f"Ticket {number}" for number in range(count)))
    trusted, first, second = (finished_map(user, dataset, wrong) for wrong in (0, 0.15, 0.25))
    with timed("Make a suite of a run, and approve its answers as the golden"):
        suite = suites.suite_from_run(user, trusted, size=count)
        golden = goldens.approve(user, goldens.adopt_run(user, suite, trusted))
    with shared_worker():
        for name, run in (("Compare a run with the golden", first), ("Compare another with both", second)):
            with timed(name):
                launched = evaluations.evaluate(user, EvalSpec(suite=suite.id, finished=run.id))
                while (evaluation := Evaluation.objects.get(id=launched.id)).state == "running":
                    time.sleep(0.2)
            print(" ", evaluation.sentence)
            evaluations.accept(user, evaluation)
    client = Client(headers={"host": "localhost"})
    client.force_login(user)
    page, labels = evaluation.get_absolute_url(), golden.get_absolute_url()
    client.get(page)
    deep = [
        f"{page}?page={count // 110}",
        f"{page}?cause=misscored&page={count // 110}",
        f"{labels}?page={count // 25}",
    ]
    for url in ["/evals/", suite.get_absolute_url(), page, labels, *deep]:
        with timed(url):
            response = client.get(url)
        print(f"  {response.status_code}, {len(response.content) // 1000} KB")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        for variable in [name for name in os.environ if name.startswith(("ANTHROPIC_", "SWARMWEB_"))]:
            del os.environ[variable]
        os.environ["SWARMWEB_HOME"] = home
        from swarmweb.startup import setup

        setup()
        measure(int(sys.argv[1]) if sys.argv[1:] else 100_000)
