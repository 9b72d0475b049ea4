"""Reads goldens, runs and earlier evaluations into the columns that scoring works on."""

from statistics import fmean

import numpy as np

from evals.models import Evaluation, Golden
from evals.scoring.checks import same
from evals.scoring.report import Fields, Try
from evals.scoring.trials import Attempt, Pool, Reference, Trial
from evals.store.goldens import can_order, seconds_of, usable_keys
from evals.subjects.maps import reduce_labels, sort_columns
from evals.subjects.subject import Setup, Subject
from runs.models import Item, Run
from runs.sources.datasets import content_key


def load_reference(golden: Golden, subject: Subject, top: int, left_out: set[str]) -> Reference:
    ranked: dict[str, Fields] = {}
    unranked: dict[str, Fields] = {}
    tiers, pool = [], Pool()
    for item_id, fields, tier in golden.labels.values_list("item_id", "fields", "tier").iterator():
        if item_id in left_out:
            continue
        if golden.sort and can_order(golden.sort[0], golden.schema["properties"], fields or {}):
            ranked[item_id] = pool.shared(fields)
            tiers.append(tier)
        else:
            unranked[item_id] = pool.shared(fields)
    ids, labels = [*ranked, *unranked], [*ranked.values(), *unranked.values()]
    checks = {name: subject.check_for(name, top) for name in golden.compared}
    if subject.noun == "question" and not any(labels):
        labels, checks = [{"answered": True}] * len(ids), {"answered": same}
    return Reference(ids, labels, np.array(tiers, np.int64) if tiers else None, checks)


def examples_among(dataset_id: str, setup: Setup) -> set[str]:
    """The items that the worker was taught with. An item is never both example and test."""
    if not setup.examples:
        return set()
    examples = Item.objects.filter(dataset_id=setup.examples).values_list("fields", flat=True)
    taught = {content_key(fields, setup.columns) for fields in examples.iterator()}
    items = Item.objects.filter(dataset_id=dataset_id).values_list("item_id", "fields")
    return {item_id for item_id, fields in items.iterator() if content_key(fields, setup.columns) in taught}


def no_longer_in(dataset_id: str, golden: Golden) -> set[str]:
    """The golden's items that have left the suite. No swarm could fill their places at the top."""
    if golden.dataset_id == dataset_id:
        return set()
    kept = Item.objects.filter(dataset_id=dataset_id).values("item_id")
    return set(golden.labels.exclude(item_id__in=kept).values_list("item_id", flat=True))


def attempt_of_runs(reference: Reference, subject: Subject, runs: list[Run], deterministic: bool) -> Attempt:
    trials = [Trial.of(reference, subject.tries(run)) for run in runs]
    return Attempt(trials, deterministic, sum(run.cost for run in runs) // len(runs), fmean(map(seconds_of, runs)))


def attempt_of_evaluation(reference: Reference, evaluation: Evaluation) -> Attempt:
    trials: list[Trial] = []
    for item_id, tries in evaluation.cases.values_list("item_id", "tries").iterator():
        trials = trials or [Trial(reference) for _ in tries]
        for trial, tried in zip(trials, tries, strict=True):
            trial.add(item_id, Try(*tried))
    return Attempt(
        trials or [Trial(reference)], evaluation.deterministic, evaluation.pass_cost, evaluation.pass_seconds
    )


def reduce_alone(reference: Reference, golden: Golden, setup: Setup) -> list[int]:
    """The golden's labels through today's reduce: any disorder is then reduce's own, with no noise in it."""
    names, sort = golden.schema["properties"], setup.sort
    known = {*names, *golden.dataset.columns}
    if reference.tiers is None or not {key.removeprefix("-") for key in sort} <= known:
        return []
    labels = dict(zip(reference.ids[: reference.ranked], reference.labels, strict=False))
    if sort and not usable_keys(sort, names, labels.values()):
        return []
    order = reduce_labels(labels, sort_columns(golden.dataset_id, sort, names), sort, setup.order)
    return [reference.index[item_id] for item_id in order]
