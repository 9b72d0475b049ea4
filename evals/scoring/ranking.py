"""How well one ranking agrees with the golden's. A tier is a number that tied items share; lower is better."""

import numpy as np
from scipy import stats

from evals.scoring.report import Placed
from evals.scoring.trials import LAST, Trial

LISTED = 50


def cut(tiers: np.ndarray, top: int) -> tuple[np.ndarray, np.ndarray, int]:
    """The items surely in the top, those tied at its edge, and how many places the tied ones share."""
    top = min(top, int((tiers < LAST).sum()))
    edge = np.partition(tiers, top - 1)[top - 1] if top else -1
    return tiers < edge, tiers == edge, top - int((tiers < edge).sum())


def top_overlap(golden: np.ndarray, swarm: np.ndarray, top: int) -> float | None:
    """The share of the golden's top places that the swarm fills rightly.

    Any item tied at the golden's edge may take one of the places there. The swarm's own ties are averaged over
    every way to break them, so that no item's id is ever to its credit.
    """
    if not (top := min(top, len(golden))):
        return None
    wanted, acceptable, open_places = cut(golden, top)
    chosen, drawn_from, draws = cut(swarm, top)
    if not draws:
        return 0.0
    pool = int(drawn_from.sum())
    sure_hits = (wanted & chosen).sum() + (wanted & drawn_from).sum() * draws / pool
    drawn = np.arange(draws + 1)
    chances = np.exp(stats.hypergeom.logpmf(drawn, pool, int((acceptable & drawn_from).sum()), draws))
    edge_hits = chances @ np.minimum((acceptable & chosen).sum() + drawn, open_places) / chances.sum()
    return round(float(sure_hits + edge_hits) / top, 9)


def rank_agreement(golden: np.ndarray, swarm: np.ndarray) -> float | None:
    """Kendall's tau-b. An item with no answer ranks last."""
    if len(golden) < 2 or np.ptp(golden) == 0:
        return None
    return round(float(stats.kendalltau(golden, swarm).statistic), 9) if np.ptp(swarm) else 0.0


def misplaced(golden: np.ndarray, order: list[int]) -> np.ndarray:
    """The items that this order moves out of their tier's stretch of places. Breaking a tie anew moves none."""
    moved = np.zeros(len(golden), bool)
    if order:
        moved[order] = golden[order] != golden
    return moved


def golden_list(ids: list[str], golden: np.ndarray, trial: Trial, right: np.ndarray, top: int) -> list[Placed]:
    chosen = set(trial.first(top).tolist())
    tied = lost_ties(golden, trial, top) & right[: len(golden)]
    return [
        Placed(item_id=ids[at], mark="" if at in chosen else "tied" if tied[at] else "missing")
        for at in range(min(top, len(golden), LISTED))
    ]


def swarm_list(ids: list[str], golden: np.ndarray, trial: Trial, top: int) -> list[Placed]:
    _, acceptable, _ = cut(golden, top)

    def placed(place: int, at: int) -> Placed:
        if at >= top:
            return Placed(item_id=ids[at], mark="tied" if acceptable[at] else "extra")
        return Placed(item_id=ids[at], mark="" if golden[at] == golden[place] else "moved")

    return [placed(place, at) for place, at in enumerate(trial.first(min(top, LISTED)).tolist())]


def lost_ties(golden: np.ndarray, trial: Trial, top: int) -> np.ndarray:
    """Items of the golden's top that the swarm left out, though it ranks them level with one that it kept."""
    left_out = np.arange(len(golden)) < top
    left_out[trial.first(top)] = False
    return left_out & cut(trial.ranking, top)[1]
