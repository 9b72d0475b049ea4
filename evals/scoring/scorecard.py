"""An attempt's metrics. An item that was dropped or went missing counts as wrong in every one of them."""

from collections import Counter
from dataclasses import dataclass
from statistics import fmean
from typing import Any

import numpy as np
import orjson

from evals.scoring import ranking
from evals.scoring.checks import has_right_file, same
from evals.scoring.report import Metrics
from evals.scoring.significance import share_interval, tau_interval
from evals.scoring.trials import ABSENT, DONE, DROPPED, MISSING, STATUSES, Attempt, Reference, Trial
from runs.money import dollars

CONFUSION_CELLS = 400
VALUE_LENGTH = 60
FIRST_FILES = (1, 3, 5)


@dataclass
class Scorecard:
    reference: Reference
    attempt: Attempt
    metrics: Metrics
    # By field, a table of repeats by items: 1 for right, 0 for wrong, NaN where there is nothing to compare.
    right: dict[str, np.ndarray]
    passed: np.ndarray  # Repeats by items: answered, with no field wrong.
    present: np.ndarray
    misplaced: np.ndarray

    def overlap(self, top: int, among: np.ndarray | None = None) -> float | None:
        """The mean top-N overlap of the repeats. `among` marks the items that may take part."""
        if (tiers := self.reference.tiers) is None:
            return None
        kept = slice(None) if among is None else among[: len(tiers)]
        each = [ranking.top_overlap(tiers[kept], trial.ranking[kept], top) for trial in self.attempt.trials]
        return None if each[0] is None else fmean(overlap or 0 for overlap in each)


def score(reference: Reference, attempt: Attempt, top: int) -> Scorecard:
    trials, size = attempt.trials, len(reference.ids)
    status = np.array([trial.status for trial in trials])
    present = status[0] != ABSENT
    right = {name: np.array([_marks(reference, trial, name) for trial in trials]) for name in reference.checks}
    right = {name: marks for name, marks in right.items() if not np.isnan(marks).all()}
    passed = np.logical_and.reduce([status == DONE, *(marks != 0 for marks in right.values())])
    metrics = Metrics(items=int(present.sum()), repeats=len(trials), top=min(top, reference.ranked or size))
    metrics.deterministic = attempt.deterministic
    metrics.cost_usd, metrics.seconds = dollars(attempt.cost), attempt.seconds
    card = Scorecard(reference, attempt, metrics, right, passed, present, np.zeros(size, bool))
    if not metrics.items:
        return card

    def share(name: str, value: float, count: int) -> float:
        metrics.intervals[name] = share_interval(value, count)
        return value

    metrics.dropped_rate = share("dropped_rate", float((status[:, present] == DROPPED).mean()), metrics.items)
    metrics.missing_rate = share("missing_rate", float((status[:, present] == MISSING).mean()), metrics.items)
    for name, marks in right.items():
        count = int((~np.isnan(marks[0])).sum())
        metrics.accuracy[name] = share(f"accuracy.{name}", float(np.nanmean(marks, dtype=float)), count)
        if reference.checks[name] is same:
            metrics.confusion[name] = _confusion(reference, trials, name, marks)
    if (tiers := reference.tiers) is not None:
        metrics.top_overlap = share("top_overlap", card.overlap(top) or 0, metrics.top)
        shared = present[: reference.ranked]
        taus = [ranking.rank_agreement(tiers[shared], trial.ranking[shared]) for trial in trials]
        if taus[0] is not None:
            metrics.rank_agreement = fmean(tau or 0 for tau in taus)
            metrics.intervals["rank_agreement"] = tau_interval(metrics.rank_agreement, int(shared.sum()))
        card.misplaced[: reference.ranked] = ranking.misplaced(tiers, attempt.reduced)
        metrics.misplaced = int(card.misplaced.sum())
    return card


def score_sources(reference: Reference, card: Scorecard, top: int) -> None:
    """Adds what only answers to questions have: files and citations."""
    answers = [
        (reference.labels[at], trial.fields[at] or {})
        for trial in card.attempt.trials
        for at in np.flatnonzero(card.present)
    ]
    if with_files := [(label["files"], answer.get("files")) for label, answer in answers if "files" in label]:
        for first in sorted({*FIRST_FILES, top}):
            card.metrics.right_file_at[first] = fmean(has_right_file(*pair, first) for pair in with_files)
    passed, rejected = (sum(answer.get(name, 0) for _, answer in answers) for name in ("cited", "rejected"))
    if passed + rejected:
        card.metrics.citations_passed = passed / (passed + rejected)
        card.metrics.intervals["citations_passed"] = share_interval(passed / (passed + rejected), passed + rejected)


def _marks(reference: Reference, trial: Trial, name: str) -> np.ndarray:
    check = reference.checks[name]
    marks = np.array(
        [
            (fields is not None and check(label[name], fields.get(name))) if name in label else np.nan
            for label, fields in zip(reference.labels, trial.fields, strict=True)
        ],
        np.float32,
    )
    marks[trial.status == ABSENT] = np.nan
    return marks


def _confusion(reference: Reference, trials: list[Trial], name: str, marks: np.ndarray) -> dict[str, dict[str, int]]:
    counts: Counter[tuple[str, str]] = Counter()
    for trial, row in zip(trials, marks, strict=True):
        for label, fields, status, mark in zip(reference.labels, trial.fields, trial.status, row.tolist(), strict=True):
            if mark == 1:
                counts[(_shown(label[name]),) * 2] += 1
            elif mark == 0:
                answer = f"({STATUSES[status]})" if fields is None else _shown(fields.get(name))
                counts[_shown(label[name]), answer] += 1
    table: dict[str, dict[str, int]] = {}
    for (expected, answer), count in counts.most_common(CONFUSION_CELLS):
        table.setdefault(expected, {})[answer] = count
    return table


def _shown(value: Any) -> str:
    return (value if isinstance(value, str) else orjson.dumps(value).decode())[:VALUE_LENGTH]
