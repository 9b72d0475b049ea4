"""Reads what a recheck needs: the run to repeat, and whether a repeat was right."""

from evals.models import Golden
from evals.plans import EvalPlan
from evals.subjects import subject_of
from evals.subjects.subject import wrong_fields
from runs.engine.children import Child
from runs.models import Run, Span, Status
from runs.models.run import subtree


def asked_a_model(run_id: str) -> bool:
    """An item that a cascade kept local has no noise to rule out."""
    return Span.objects.filter(subtree(run_id, "run_id"), kind="model").exists()


def copy_of(run_id: str) -> Child:
    run = Run.objects.get(id=run_id)
    return Child("", run.kind, run.label, run.spec, run.item_id, role=run.role)


def mark(plan: EvalPlan, run_id: str) -> str:
    """One of right, wrong, or missing if the worker never got to answer."""
    run, subject, golden = Run.objects.get(id=run_id), subject_of(plan.kind), Golden.objects.get(id=plan.golden)
    status, fields = subject.answer_of(run)
    if fields is None:
        return "wrong" if status == "dropped" and run.status != Status.EXHAUSTED else "missing"
    label = golden.labels.get(item_id=run.item_id).fields
    return "wrong" if wrong_fields(subject, golden.compared, plan.gates.top, label, fields) else "right"
