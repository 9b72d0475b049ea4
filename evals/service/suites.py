"""Making and changing suites."""

from typing import Any

from django.contrib.auth.models import User
from django.db import transaction

from evals.access import follow_sources, require_curator
from evals.models import Suite
from evals.service.slices import copy_items, items_digest, slice_of
from evals.specs import SuiteSpec
from evals.subjects import subject_of
from evals.subjects.questions import FORMS
from runs.models import JobSource, Run, Status
from runs.models.access import require_member
from runs.models.people import source_key
from runs.money import dollars, nanos
from runs.refusal import BadInput
from runs.sources.datasets import find_dataset, sources_of
from runs.sources.projects import find_project

SLICE_OF_A_RUN = 500
# A suite supplies these itself, or they belong to one question alone.
NOT_KEPT = ("cap_usd", "dataset", "question", "task", "tasks", "briefs", "preset", "reuse", "batch")


def save_suite(user: User, wanted: SuiteSpec, suite: Suite | None = None) -> Suite:
    """Makes a suite, or changes the one given. Its goldens and evaluations keep what they were made with."""
    require_member(user)
    suite = suite or Suite(owner=user)
    require_curator(user, suite)
    spec = _launch_spec(wanted)
    subject = subject_of(spec.get("kind"))
    if suite.spec and (suite.kind == "map") != (spec["kind"] == "map"):
        raise BadInput("A suite of items cannot become one of questions, nor the other way. Give it a new name.")
    dataset = find_dataset(user, wanted.dataset)
    project = spec.get("project")
    project = find_project(user, project) if project and isinstance(project, str) else None
    recipe = spec.get("recipe")
    suite.name, suite.spec, suite.project = wanted.name, spec, project
    suite.recipe_name = recipe if isinstance(recipe, str) else ""
    suite.top, suite.repeats, suite.min_top_overlap = wanted.top, wanted.repeats, wanted.min_top_overlap
    suite.max_cost = None if wanted.max_cost_usd is None else nanos(wanted.max_cost_usd)
    earlier = suite.dataset_id
    suite.dataset = slice_of(user, dataset, wanted.size)
    try:
        subject.check(suite, user)
    except BadInput:
        if suite.dataset != dataset:
            suite.dataset.delete()
        raise
    if suite.dataset_id != earlier:
        suite.items_digest = items_digest(suite.dataset)
    with transaction.atomic():
        suite.save()
        follow_sources(suite, sources_of(suite.dataset) + ([source_key(project)] if project else []))
    return suite


def spec_of(suite: Suite) -> SuiteSpec:
    return SuiteSpec(
        name=suite.name,
        dataset=suite.dataset_id,
        spec=suite.spec,
        top=suite.top,
        repeats=suite.repeats,
        min_top_overlap=suite.min_top_overlap,
        max_cost_usd=None if suite.max_cost is None else dollars(suite.max_cost),
    )


def can_become_suite(run: Run) -> bool:
    return not run.parent_run_id and run.status == Status.DONE and (run.kind == "map" or run.kind in FORMS)


def suite_from_run(user: User, run: Run, size: int = SLICE_OF_A_RUN) -> Suite:
    require_member(user)
    if not can_become_suite(run):
        raise BadInput(f"A suite is made from a job that is done, of one of these kinds: map, {', '.join(FORMS)}.")
    launch = dict(run.launch)
    if run.kind == "map":
        dataset_id, top = launch["dataset"], run.spec["reduce"]["top"] or 10
    else:
        asked = launch.pop(FORMS[run.kind].asks, None) or launch.get("tasks") or run.spec.get("question")
        rows = [asked] if isinstance(asked, dict | str) else asked or []
        items = [(str(n), row if isinstance(row, dict) else {"question": row}) for n, row in enumerate(rows, 1)]
        origins = JobSource.objects.filter(job_id=run.id).values_list("source", flat=True)
        dataset_id, top = copy_items(user, run.label, items, origins).id, 5
    name = " ".join(run.label.split())[:100] or run.id
    return save_suite(user, SuiteSpec(name=name, dataset=dataset_id, size=size, spec=launch, top=top))


def delete_suite(user: User, suite: Suite) -> None:
    """Its runs stay, as the record of what was spent."""
    require_curator(user, suite)
    run_ids = [*suite.evaluations.values_list("run_id", flat=True), *suite.goldens.values_list("run_id", flat=True)]
    if any(run.can_cancel for run in Run.objects.filter(id__in=filter(None, run_ids)).only("status")):
        raise BadInput("A run of this suite has not ended. Cancel it first.")
    suite.delete()


def _launch_spec(wanted: SuiteSpec) -> dict[str, Any]:
    if wanted.recipe is None and wanted.spec is None:
        raise BadInput("A suite needs a “recipe”, or the “spec” of a swarm that answers questions.")
    spec = {"kind": "map"} | (wanted.spec or {}) | ({} if wanted.recipe is None else {"recipe": wanted.recipe})
    return {name: value for name, value in spec.items() if name not in NOT_KEPT and value is not None}
