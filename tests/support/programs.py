"""Small programs of a test's own, run on the real engine."""

from runs.engine.children import Child, make_ready
from runs.engine.programs import PROGRAMS, Program
from runs.llm.prices import published
from runs.llm.prompt import Prompt
from runs.models import Run
from runs.models.fields import new_id
from runs.tasks import changing_runs

PROMPT = Prompt(published("claude-haiku-5-5"), "Talk.", 1000, think=True, cache_history=True)


def kids(count, kind="kid", **options):
    return [Child(str(number), kind, "kid", {"n": number}, **options) for number in range(count)]


def define(monkeypatch, **bodies):
    for kind, body in bodies.items():
        monkeypatch.setitem(PROGRAMS, kind, Program(body, None))


def start(owner, kind, spec=None, cap=10**9, **columns):
    run_id = new_id()
    with changing_runs() as tx:
        Run.objects.create(
            id=run_id,
            root_run_id=run_id,
            key=run_id,
            kind=kind,
            label=kind,
            spec=spec or {},
            owner=owner,
            cap=cap,
            **columns,
        )
        make_ready(tx, tx.run(run_id))
    return {"id": run_id}
