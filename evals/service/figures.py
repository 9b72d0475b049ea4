"""An evaluation's figures in words, the same on its page, in the terminal and in a summary."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta

from evals.scoring.report import Change, Interval, Metrics, Report
from runs.money import nanos, readable
from runs.templatetags.figures import duration


@dataclass(frozen=True)
class Figure:
    name: str
    value: str
    interval: str = ""
    baseline: str = ""
    delta: str = ""
    tone: str = ""  # "better" or "worse".
    detail: str = ""


def percent(share: float | None) -> str:
    return "–" if share is None else f"{share:.1%}".replace(".0%", "%")


def figures_of(report: Report) -> list[Figure]:
    now, before = report.metrics, report.baseline or Metrics()
    return [*_quality(now, before, report.changes), *_spending(report, now, before)]


def _quality(now: Metrics, before: Metrics, changes: dict[str, Change]) -> Iterator[Figure]:
    spans = now.intervals
    if now.top_overlap is not None:
        yield _share(f"Top-{now.top} overlap", now.top_overlap, before.top_overlap, spans["top_overlap"])
    if (tau := now.rank_agreement) is not None:
        earlier = before.rank_agreement
        interval = "{:.2f} to {:.2f}".format(*spans["rank_agreement"])
        delta = 0 if earlier is None else round(tau - earlier, 2)
        was = "" if earlier is None else f"{earlier:.2f}"
        moved = f"{delta:+.2f}" if delta else "no change" * bool(was)
        yield Figure("Rank agreement", f"{tau:.2f}", interval, was, moved, _tone(delta), "Kendall's tau-b")
    for name, share in now.accuracy.items():
        detail = ""
        if (change := changes.get(name)) and (change.worse or change.better):
            low, high = (100 * end for end in change.interval)
            detail = f"{change.worse:,} worse, {change.better:,} better: {low:+.1f} to {high:+.1f} points"
        title = f"Accuracy: {name}"
        yield _share(title, share, before.accuracy.get(name), spans[f"accuracy.{name}"], detail=detail)
    for first, share in now.right_file_at.items():
        where = "first" if int(first) == 1 else f"in the first {first}"
        yield _share(f"Right file {where}", share, before.right_file_at.get(first))
    if now.citations_passed is not None:
        yield _share("Citations that passed", now.citations_passed, before.citations_passed, spans["citations_passed"])
    if now.dropped_rate is not None and now.missing_rate is not None:
        yield _share("Dropped", now.dropped_rate, before.dropped_rate, spans["dropped_rate"], -1, "Failed the schema")
        yield _share("Missing", now.missing_rate, before.missing_rate, spans["missing_rate"], -1, "No answer at all")


def _spending(report: Report, now: Metrics, before: Metrics) -> Iterator[Figure]:
    careful, cost = report.sequential, nanos(now.cost_usd or 0)
    detail = f"Sequential pass: {readable(nanos(careful.cost_usd))}" if careful else ""
    if careful and 0 < 1.5 * cost < nanos(careful.cost_usd):
        detail += f", {nanos(careful.cost_usd) / cost:,.1f} times as much"
    if before.cost_usd is None:
        yield Figure("Cost of a pass", readable(cost), detail=detail)
    else:
        rise = cost - nanos(before.cost_usd)
        rise = rise if 50 * abs(rise) > cost else 0  # Replies differ in length by a little on every pass.
        delta = "+" * (rise > 0) + readable(rise) if rise else "about the same" if cost else "no change"
        yield Figure(
            "Cost of a pass", readable(cost), "", readable(nanos(before.cost_usd)), delta, _tone(-rise), detail
        )
    detail = f"Sequential pass: {_time(careful.seconds)}" if careful else ""
    yield Figure("Time of a pass", _time(now.seconds), baseline=_time(before.seconds), detail=detail)


def _share(
    name: str, now: float, before: float | None, interval: Interval | None = None, good: int = 1, detail: str = ""
) -> Figure:
    span = f"{percent(interval[0])} to {percent(interval[1])}" if interval else ""
    if before is None:
        return Figure(name, percent(now), span, detail=detail)
    points = round(100 * (now - before), 1)
    delta = f"{points:+g} points" if points else "no change" if now == before else "under 0.1 points"
    return Figure(name, percent(now), span, percent(before), delta, _tone(good * points), detail)


def _tone(gain: float) -> str:
    return "better" if gain > 0 else "worse" if gain < 0 else ""


def _time(seconds: float | None) -> str:
    return "" if seconds is None else duration(timedelta(seconds=seconds))
