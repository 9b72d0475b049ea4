"""History, and quality against cost. Positions are percentages, so a plot fits any width without scaling text."""

import math
from dataclasses import dataclass, field
from itertools import pairwise

from evals.models import Evaluation, Golden
from evals.service.figures import percent
from runs.money import readable


@dataclass(frozen=True)
class Point:
    x: float
    y: float
    title: str
    url: str
    shape: str  # "pass", "regression", "overlap" or "sequential".
    is_current: bool = False


@dataclass
class Plot:
    y_ticks: list[tuple[float, str]]
    x_ticks: list[tuple[float, str]]
    points: list[Point] = field(default_factory=list)
    lines: list[tuple[Point, Point]] = field(default_factory=list)

    @property
    def shapes(self) -> set[str]:
        return {point.shape for point in self.points}


class ShareAxis:
    """From a round share below the lowest value, up to 100%."""

    def __init__(self, shares: list[float]) -> None:
        self.low = max(math.floor((min(shares) - 0.02) * 5) / 5, 0)
        self.ticks = [(100 - 25.0 * step, percent(round(self.low + (1 - self.low) * step / 4, 3))) for step in range(5)]

    def at(self, share: float) -> float:
        return round(100 * (1 - share) / (1 - self.low), 2)


def history_plot(evaluations: list[Evaluation], current: Evaluation | None = None) -> Plot | None:
    """Oldest first, evenly spaced."""
    if len(evaluations) < 2:
        return None
    axis = ShareAxis(
        [share for one in evaluations for share in (one.accuracy or 0, one.top_overlap) if share is not None]
    )
    ends = [(0.0, evaluations[0]), (100.0, evaluations[-1])]
    plot = Plot(axis.ticks, [(x, f"{one.created_at:%-d %b, %H:%M}") for x, one in ends])
    overlaps, accuracies = [], []
    for number, one in enumerate(evaluations):
        x, url = round(100 * number / (len(evaluations) - 1), 2), one.get_absolute_url()
        title = f"{one}: {one.verdict}, {percent(one.accuracy)} right"
        accuracies.append(Point(x, axis.at(one.accuracy or 0), title, url, one.verdict, one == current))
        if one.top_overlap is not None:
            overlaps.append(
                Point(x, axis.at(one.top_overlap), f"{one}: {percent(one.top_overlap)} overlap", url, "overlap")
            )
    plot.points, plot.lines = overlaps + accuracies, [*pairwise(overlaps), *pairwise(accuracies)]
    return plot


def quality_cost_plot(
    evaluations: list[Evaluation], golden: Golden | None, current: Evaluation | None = None
) -> Plot | None:
    """With the sequential pass, scored against what review made of it. Left out while everything is free."""
    marks = [
        (one.pass_cost, one.accuracy or 0, str(one), one.get_absolute_url(), one.verdict, one == current)
        for one in evaluations
    ]
    if marks and golden and golden.cost is not None and golden.accuracy is not None:
        marks.append((golden.cost, golden.accuracy, "Sequential pass", golden.get_absolute_url(), "sequential", False))
    if len(marks) < 2 or not (dearest := max(mark[0] for mark in marks)):
        return None
    axis = ShareAxis([mark[1] for mark in marks])
    plot = Plot(axis.ticks, [(50.0 * half, readable(dearest * half // 2)) for half in range(3)])
    for cost, share, name, url, shape, is_current in marks:
        title = f"{name}: {percent(share)} right for {readable(cost)}"
        plot.points.append(Point(round(100 * cost / dearest, 2), axis.at(share), title, url, shape, is_current))
    return plot
