"""Launching evaluations, and reviewing them."""

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Exists, OuterRef, Prefetch, Q, QuerySet

from evals.access import require_curator, visible_evaluations
from evals.models import Evaluation, Suite
from evals.specs import EvalSpec
from runs.engine.children import storable
from runs.models import Run
from runs.refusal import BadInput
from runs.service.launching import launch

MAX_NOTE_LENGTH = 2000
# A pass that left its suite's baseline out says nothing of a regression.
UNCHECKED_PASS = Q(verdict="pass", review="", baseline=None, suite__baseline__isnull=False)


def evaluate(user: User, spec: EvalSpec, key: str = "") -> Evaluation:
    """Returns the evaluation of the first variant, which has the run's id."""
    return Evaluation.objects.get(id=launch(user, spec, key).id)


def for_lists(evaluations: QuerySet[Evaluation]) -> QuerySet[Evaluation]:
    """Without what only an evaluation's own page needs, and with the runs that tell the state of unscored ones."""
    runs = Prefetch("run", Run.objects.only("status", "reason", "cost"))
    return evaluations.defer("findings", "setup").prefetch_related(runs)


def own_history(evaluations: QuerySet[Evaluation]) -> QuerySet[Evaluation]:
    """Those of a suite's own spec. A variant is an experiment, and a comparison ran nothing."""
    return evaluations.filter(variant="", is_comparison=False)


def open_regressions(user: User) -> QuerySet[Evaluation]:
    """One stays open until someone reviews it, or until its suite passes again."""
    later = own_history(Evaluation.objects.filter(suite=OuterRef("suite"), created_at__gt=OuterRef("created_at")))
    settled = Exists(later.filter(verdict="pass").exclude(UNCHECKED_PASS)) | Exists(later.filter(review="accepted"))
    return own_history(visible_evaluations(user)).filter(~settled, verdict="regression", review="")


def accept(user: User, evaluation: Evaluation) -> Evaluation:
    require_curator(user, evaluation.suite)
    if not evaluation.is_scored:
        raise BadInput("Only an evaluation that was scored can be a baseline.")
    with transaction.atomic():
        evaluation.review, evaluation.reviewed_by = "accepted", user
        evaluation.save(update_fields=["review", "reviewed_by"])
        Suite.objects.filter(id=evaluation.suite_id).update(baseline=evaluation)
    evaluation.suite.baseline = evaluation
    return evaluation


def dismiss(user: User, evaluation: Evaluation, note: str) -> Evaluation:
    require_curator(user, evaluation.suite)
    if evaluation.verdict != "regression" or evaluation.review == "accepted":
        raise BadInput("Only a regression that has not been accepted can be dismissed.")
    if not 0 < len(note := note.strip()) <= MAX_NOTE_LENGTH:
        raise BadInput(f"Say why it is dismissed, in at most {MAX_NOTE_LENGTH:,} characters.")
    evaluation.review, evaluation.reviewed_by, evaluation.note = "dismissed", user, storable(note)
    evaluation.save(update_fields=["review", "reviewed_by", "note"])
    return evaluation


def variants_beside(evaluation: Evaluation) -> list[Evaluation]:
    """Every evaluation of the same launch, if there were several."""
    launched = Evaluation.objects.filter(run_id=evaluation.run_id or "").defer("findings")
    found = sorted(launched, key=lambda one: (len(one.id), one.id))
    return found if len(found) > 1 else []


def cheapest_passing(variants: list[Evaluation]) -> Evaluation | None:
    passing = [variant for variant in variants if variant.verdict == "pass"]
    return min(passing, key=lambda variant: (variant.pass_cost, -(variant.accuracy or 0)), default=None)


def not_worth_it(variants: list[Evaluation]) -> str:
    """For a launch that set the swarm beside its single-agent form."""
    scored = [variant for variant in variants if variant.is_scored]
    swarms = [variant for variant in scored if not variant.variant]
    for single in (variant for variant in scored if variant.setup["single"]):
        if swarms and single.pass_cost <= swarms[0].pass_cost and (single.accuracy or 0) >= (swarms[0].accuracy or 0):
            return "The single agent is as good and as cheap, so the swarm is not worth it here."
    return ""
