from typing import Any

from evals.models import Evaluation
from evals.plans import EvalPlan
from runs.models import Run, Status
from runs.refusal import parse
from runs.strategies.swarm import Strict


def open_evaluations(run: Run) -> None:
    plan = EvalPlan.model_validate(run.spec)
    evaluations = [
        Evaluation(
            id=plan.evaluation_id(run.id, number),
            suite_id=plan.suite,
            golden_id=plan.golden,
            # With no baseline, every variant would pass, so the first stands in for one.
            baseline_id=plan.baseline or (run.id if number else None),
            run=run,
            variant=entry.variant,
            is_comparison=entry.plan is None,
            setup=entry.setup.model_dump(),
            deterministic=entry.setup.deterministic,
            recipe_name=entry.setup.recipe_name,
            recipe_digest=entry.setup.recipe_digest,
        )
        for number, entry in enumerate(plan.entries)
    ]
    Evaluation.objects.bulk_create(evaluations)


def reopen_evaluations(run: Run, options: dict[str, Any]) -> None:
    """Those that ended in an error will be scored again. A paused run only goes on from where it stood."""
    parse(Strict, options)
    if run.status != Status.PAUSED:
        Evaluation.objects.filter(run=run, verdict="error").update(verdict="", summary="")
