"""Whether a difference is more than noise. Items, never repeats, are the independent units."""

import math
from functools import lru_cache

import numpy as np
from scipy import stats

from evals.scoring.report import Change, Interval

POWER = 0.8


def share_interval(share: float, count: int) -> Interval:
    """Wilson's interval, wide enough to hold a share that is not a whole number of items."""
    low, high = _wilson(round(share * count), count)
    return min(low, share), max(high, share)


@lru_cache(1024)
def _wilson(hits: int, count: int) -> Interval:
    low, high = stats.binomtest(hits, count).proportion_ci(method="wilson")
    return float(low), float(high)


def tau_interval(tau: float, count: int) -> Interval:
    """By Fisher's transformation, with the variance that Fieller, Hartley and Pearson give for tau."""
    if count <= 4:
        return -1.0, 1.0
    centre = np.arctanh(np.clip(tau, -1 + 1 / count, 1 - 1 / count))
    low, high = np.tanh(stats.norm.interval(0.95, centre, np.sqrt(0.437 / (count - 4))))
    return min(float(low), tau), max(float(high), tau)


def paired_change(before: np.ndarray, after: np.ndarray, alpha: float) -> Change | None:
    """Each argument is repeats × items. McNemar's exact test if items are simply right or wrong, else a paired t."""
    differences = after.mean(axis=0, dtype=float) - before.mean(axis=0, dtype=float)
    differences = differences[~np.isnan(differences)]
    if not (count := len(differences)):
        return None
    worse, better, delta = int((differences < 0).sum()), int((differences > 0).sum()), float(differences.mean())
    # Two more items, one lost and one gained, keep the interval honest when few items differ (Bonett and Price).
    padded = np.append(differences, [-1, 1])
    low, high = stats.ttest_1samp(padded, 0).confidence_interval()
    if np.isin(differences, (-1, 0, 1)).all() or np.ptp(differences) == 0:
        p_value = stats.binomtest(worse, worse + better, alternative="greater").pvalue if worse else 1.0
    else:
        p_value = stats.ttest_1samp(differences, 0, alternative="less").pvalue
    by_noise = (stats.norm.isf(alpha) + stats.norm.ppf(POWER)) * stats.sem(padded)
    fewest_losses = np.ceil(-np.log2(alpha))
    return Change(
        items=count,
        delta=round(delta, 9),
        interval=(max(min(low, delta), -1), min(max(high, delta), 1)),
        p_value=p_value,
        worse=worse,
        better=better,
        detectable=min(max(by_noise, fewest_losses / count), 1),
    )


def overlap_fall(before: float, after: float, places_before: int, places_after: int) -> float:
    """The p-value of Fisher's exact test, taking each top place of each repeat as filled rightly or not."""
    hits = round(before * places_before), round(after * places_after)
    table = [hits, (places_before - hits[0], places_after - hits[1])]
    return float(stats.fisher_exact(table, alternative="greater").pvalue)


def always_failing(before: np.ndarray, after: np.ndarray) -> float:
    """The p-value of this many items going from always right to always wrong. Each argument is repeats × items.

    If nothing had changed, an item's failures would be as likely in any of its tries as in any other. So of the items
    that failed just as often as these, few would have every failure after the change, however hard each item is.
    """
    broke = before.all(axis=0) & ~after.any(axis=0)
    if not broke.any():
        return 1.0
    as_often = (~before).sum(axis=0) + (~after).sum(axis=0) == len(after)
    chance = 1 / math.comb(len(before) + len(after), len(after))
    return float(stats.binomtest(int(broke.sum()), int(as_often.sum()), chance, alternative="greater").pvalue)


def is_steady(passed: np.ndarray) -> bool:
    """Whether there were repeats, and every item fared the same in all of them."""
    return len(passed) > 1 and bool((passed == passed[0]).all())
