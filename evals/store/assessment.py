"""Scores one evaluation from what its passes stored, and stores the findings."""

from typing import Any

from evals.models import Case, Evaluation, Golden
from evals.plans import Entry, EvalPlan
from evals.scoring import ranking
from evals.scoring.causes import Diagnosis, diagnose
from evals.scoring.report import Placed, Report, SequentialPass
from evals.scoring.scorecard import Scorecard, score, score_sources
from evals.scoring.trials import Attempt, Reference
from evals.scoring.verdict import CannotEvaluate, judge
from evals.store import loading
from evals.store.bulk import insert_in_chunks
from evals.store.rechecks import asked_a_model
from evals.subjects import subject_of
from runs.models import Run, Status
from runs.models.fields import to_json
from runs.money import dollars
from runs.sources.datasets import find_column

MOST_MISSING = 0.5
SCORED = ["verdict", "summary", "accuracy", "top_overlap", "misplaced", "pass_cost", "pass_seconds", "cost", "findings"]


class InDoubt(Exception):
    """The verdict turns on items that need a recheck first."""

    def __init__(self, suspects: dict[str, str]) -> None:
        self.suspects = suspects


def assess(run_id: str, plan: EvalPlan, number: int, pass_ids: list[str], recheck_ids: list[str]) -> dict[str, Any]:
    """Safe to repeat. An evaluation that has been scored never changes, as it may be a baseline by now.

    Returns its verdict, or else the `suspects` to recheck before asking again.
    """
    evaluation = Evaluation.objects.select_related("golden").get(id=plan.evaluation_id(run_id, number))
    if not evaluation.is_scored:
        passes = list(Run.objects.filter(id__in=pass_ids).order_by("position"))
        rechecks = list(Run.objects.filter(id__in=recheck_ids))
        evaluation.cost = sum(run.cost for run in passes + rechecks)
        try:
            _score(evaluation, plan, plan.entries[number], passes, rechecks)
        except InDoubt as doubt:
            return {"suspects": doubt.suspects}
        except CannotEvaluate as cause:
            evaluation.verdict, evaluation.summary = "error", f"Could not evaluate: {cause}"
        evaluation.save(update_fields=SCORED)
    return {name: getattr(evaluation, name) for name in ("id", "variant", "verdict", "summary")}


def _score(evaluation: Evaluation, plan: EvalPlan, entry: Entry, passes: list[Run], rechecks: list[Run]) -> None:
    if stopped := next((run for run in passes if run.status != Status.DONE), None):
        raise CannotEvaluate(stopped.reason or f"a pass is {stopped.status}.")
    golden, subject, top = evaluation.golden, subject_of(plan.kind), plan.gates.top
    taught = loading.examples_among(plan.dataset, entry.setup)
    reference = loading.load_reference(golden, subject, top, taught | loading.no_longer_in(plan.dataset, golden))

    def scored(attempt: Attempt) -> Scorecard:
        card = score(reference, attempt, top)
        if plan.kind != "map":
            score_sources(reference, card, top)
        return card

    if entry.earlier_evaluation:
        attempt = loading.attempt_of_evaluation(reference, Evaluation.objects.get(id=entry.earlier_evaluation))
    else:
        passes = passes or [Run.objects.get(id=entry.earlier_run or "")]
        attempt = loading.attempt_of_runs(reference, subject, passes, entry.setup.deterministic)
    attempt.reduced = loading.reduce_alone(reference, golden, entry.setup)
    card = scored(attempt)
    if not card.metrics.items:
        raise CannotEvaluate("none of the items has a label in the golden" + ", but for examples" * bool(taught) + ".")
    if (card.metrics.missing_rate or 0) > MOST_MISSING:
        raise CannotEvaluate(f"most items never got an answer. {next((r.reason for r in passes if r.reason), '')}")
    before = None
    if baseline := evaluation.baseline:
        if not baseline.is_scored:
            raise CannotEvaluate("the first variant, which the others are judged against, was not scored.")
        before = scored(loading.attempt_of_evaluation(reference, baseline))
        before.metrics.misplaced = baseline.misplaced if baseline.golden.sort == golden.sort else 0
        before.metrics.confusion = {}

    sequential = _sequential(golden)
    rechecked = {run.item_id or "": run.output["last"] for run in rechecks if run.output}
    judgement = judge(card, before, plan.gates, sequential, rechecked)
    if entry.plan and not rechecks and not judgement.reasons:
        runs = {item: attempt.trials[0].children[reference.index[item]] for item in judgement.suspects}
        if suspects := {item: run_id for item, run_id in runs.items() if run_id and asked_a_model(run_id)}:
            raise InDoubt(suspects)
    if not judgement.reasons and (stopped := next((run for run in rechecks if run.status != Status.DONE), None)):
        raise CannotEvaluate(f"{stopped.item_id} failed every repeat, and its recheck did not end. {stopped.reason}")
    diagnosis = diagnose(reference, card, before, top)
    if taught:
        judgement.notes.append(f"{len(taught):,} of the items are among the recipe's examples, and were left out.")
    if shown := next(filter(None, (find_column(name, entry.setup.columns) for name in golden.compared)), None):
        judgement.notes.append(
            f"The worker is shown the column “{shown}”, which is named like a field that it is scored on. If it "
            "holds the right answers, these figures mean nothing: set the recipe's “columns” without it."
        )
    if (unlabelled := golden.dataset.count - golden.labels.count()) > 0:
        judgement.notes.append(f"The golden has no label for {unlabelled:,} of the items, so they are not scored.")
    report = Report(
        verdict="regression" if judgement.reasons else "pass",
        summary=judgement.summary,
        top=top,
        reasons=judgement.reasons,
        notes=judgement.notes,
        look_at=diagnosis.look_at,
        metrics=card.metrics,
        baseline=before.metrics if before else None,
        sequential=sequential,
        changes=judgement.changes,
        causes=diagnosis.counts,
        top_lists=_top_lists(reference, card, before, top),
    )
    _store_cases(evaluation, reference, attempt, diagnosis)
    evaluation.verdict, evaluation.summary = report.verdict, report.summary
    evaluation.accuracy, evaluation.top_overlap = card.metrics.mean_accuracy, card.metrics.top_overlap
    evaluation.pass_cost, evaluation.pass_seconds = attempt.cost, attempt.seconds
    evaluation.misplaced, evaluation.findings = card.metrics.misplaced, report.model_dump(mode="json")


def _sequential(golden: Golden) -> SequentialPass | None:
    if golden.cost is None or golden.accuracy is None:
        return None
    return SequentialPass(cost_usd=dollars(golden.cost), seconds=golden.seconds or 0, accuracy=golden.accuracy)


def _top_lists(reference: Reference, card: Scorecard, before: Scorecard | None, top: int) -> dict[str, list[Placed]]:
    """Of each side's first repeat."""
    if (tiers := reference.tiers) is None:
        return {}
    lists = {"golden": ranking.golden_list(reference.ids, tiers, card.attempt.trials[0], card.passed[0], top)}
    for name, side in (("baseline", before), ("candidate", card)):
        if side:
            lists[name] = ranking.swarm_list(reference.ids, tiers, side.attempt.trials[0], top)
    return lists


def _store_cases(evaluation: Evaluation, reference: Reference, attempt: Attempt, diagnosis: Diagnosis) -> None:
    evaluation.cases.all().delete()
    rows = (
        {
            "evaluation_id": evaluation.id,
            "place": place,
            "item_id": reference.ids[at],
            "cause": diagnosis.causes[at],
            "change": diagnosis.changes[at],
            "tries": to_json([trial.row(at) for trial in attempt.trials]),
        }
        for place, at in enumerate(diagnosis.order)
    )
    insert_in_chunks(Case, rows)
