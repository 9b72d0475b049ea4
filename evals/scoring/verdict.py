"""Pass or regression. Three tests can be fooled by noise, and their levels add up to 5%."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from evals.scoring.report import MOST_RECHECKED, RECHECK_TRIES, Change, Gates, Metrics, SequentialPass
from evals.scoring.scorecard import Scorecard
from evals.scoring.significance import always_failing, is_steady, overlap_fall, paired_change
from runs.money import nanos, readable

ALPHA_ACCURACY = 0.02  # Shared among the fields.
ALPHA_ALWAYS = 0.02
ALPHA_OVERLAP = 0.01
DEFAULT_SLACK = 0.2
WORTH_CATCHING = 0.1
ROUNDING = 1e-6
ITEMS_NAMED = 3


class CannotEvaluate(Exception):
    """The swarm did not get its chance, or a check that someone relies on cannot be made. Neither is a pass."""


@dataclass
class Judgement:
    reasons: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    changes: dict[str, Change] = field(default_factory=dict)
    broke: str = ""
    suspects: list[str] = field(default_factory=list)  # Items whose recheck could change the verdict.
    too_small: bool = False
    summary: str = ""


def judge(
    card: Scorecard,
    baseline: Scorecard | None,
    gates: Gates,
    sequential: SequentialPass | None,
    rechecked: Mapping[str, str] | None = None,
) -> Judgement:
    """`rechecked` says, by item, whether the last try of its recheck was right, wrong or missing."""
    found, now = Judgement(), card.metrics
    before = baseline.metrics if baseline else None
    if now.misplaced > (before.misplaced if before else 0):
        found.reasons.append(f"reduce puts {_items(now.misplaced)} in the wrong place even with the right fields")
    if baseline:
        _judge_accuracy(found, card, baseline)
        _note_blind_spots(found, card, baseline)
        _judge_broken_items(found, card, baseline, rechecked or {})
    if baseline and gates.min_top_overlap is None and (card.present != baseline.present).any():
        # New items that are hard would otherwise be a fall from the baseline, with no change to the swarm.
        shared = card.present & baseline.present
        _judge_overlap(found, _among(card, shared), _among(baseline, shared), None, " on the items that both have")
    else:
        _judge_overlap(found, now, before, gates.min_top_overlap)
    if gates.max_cost_usd is not None and now.cost_usd is not None and now.cost_usd > gates.max_cost_usd:
        cost, ceiling = readable(nanos(now.cost_usd)), readable(nanos(gates.max_cost_usd))
        found.reasons.append(f"a pass cost {cost}, which is over the ceiling of {ceiling}")
    if sequential and sequential.cost_usd <= (now.cost_usd or 0) and sequential.accuracy >= (now.mean_accuracy or 0):
        faster = f" All it saves is time: {now.seconds:.1f} s against {sequential.seconds:.1f} s."
        found.notes.append(
            "The sequential pass is as good and as cheap, so the swarm is not worth it here."
            + faster * ((now.seconds or 0) < sequential.seconds)
        )
    found.summary = _summary(found, now, before)
    return found


def _judge_accuracy(found: Judgement, card: Scorecard, baseline: Scorecard) -> None:
    exact = card.metrics.deterministic and baseline.metrics.deterministic
    names = [name for name in card.right if name in baseline.right]
    for name in names:
        alpha = ALPHA_ACCURACY / len(names)
        if (change := paired_change(baseline.right[name], card.right[name], alpha)) is None:
            continue
        found.changes[name] = change
        if change.delta < 0 and (exact or change.p_value <= alpha):
            chance = "p < 0.001" if change.p_value < 0.001 else f"p = {change.p_value:.2g}"
            found.reasons.append(
                f"accuracy on {name} fell by {_points(-change.delta)} to {card.metrics.accuracy[name]:.1%} "
                f"({change.worse:,} worse, {change.better:,} better; {'deterministic' if exact else chance})"
            )
    if not found.changes:
        raise CannotEvaluate("the baseline shares no labelled item with this slice. Make a new baseline.")
    weakest = max(found.changes.values(), key=lambda change: change.detectable)
    if not exact and not found.reasons and weakest.detectable > WORTH_CATCHING:
        found.too_small = True
        found.notes.append(
            f"This slice is too small to tell: on {_items(weakest.items)}, a fall in accuracy of less than about "
            f"{weakest.detectable * 100:.0f} points would often pass as noise. Label more items."
        )


def _note_blind_spots(found: Judgement, card: Scorecard, baseline: Scorecard) -> None:
    if unknown := int((card.present & ~baseline.present).sum()):
        found.notes.append(f"The baseline lacks {_items(unknown)} of this slice, where no fall can be seen.")
    if missing := baseline.metrics.missing_rate:
        found.notes.append(
            f"{missing:.1%} of the baseline's items never got an answer, which flatters this result. Make a new one."
        )


def _judge_broken_items(found: Judgement, card: Scorecard, baseline: Scorecard, rechecked: Mapping[str, str]) -> None:
    """An item that was always right and is now always wrong fails the build, unless noise explains it."""
    shared = np.flatnonzero(card.present & baseline.present)
    before, after = baseline.passed[:, shared], card.passed[:, shared]
    if len(after) == 1 and not card.metrics.deterministic:
        return  # One try cannot show that an item always fails.
    if not (broke := [card.reference.ids[at] for at in shared[before.all(axis=0) & ~after.any(axis=0)]]):
        return
    found.broke = _went_wrong(broke)
    if found.reasons or (card.metrics.deterministic and baseline.metrics.deterministic):
        return  # A deterministic worker is judged by its net loss.
    if (is_steady(before) and is_steady(after)) or always_failing(before, after) <= ALPHA_ALWAYS:
        found.reasons.append(found.broke)
    else:
        _judge_rechecks(found, broke, rechecked)
        # One right answer in the baseline may have been luck, which no number of failures now would show.
        found.suspects = broke[:MOST_RECHECKED] if len(before) > 1 else []


def _judge_rechecks(found: Judgement, broke: list[str], rechecked: Mapping[str, str]) -> None:
    broken, unlucky, unsettled = (
        [item for item in broke if rechecked.get(item, "missing") == last] for last in ("wrong", "right", "missing")
    )
    if broken:
        found.reasons.append(f"{_went_wrong(broken)}, and failed {RECHECK_TRIES} more tries")
    if unlucky:
        found.notes.append(f"{_named(unlucky)} failed every repeat only by chance: a later try was right.")
    found.broke = _went_wrong(unsettled) if unsettled else ""
    if unsettled:
        found.notes.append(
            f"{found.broke}. With so few repeats, chance can do that. Rechecking such items settles it, "
            "which takes two repeats or more, here and in the baseline, and room under the cap."
        )


def _among(card: Scorecard, items: np.ndarray) -> Metrics:
    top = min(card.metrics.top, int(items[: card.reference.ranked].sum()))
    return card.metrics.model_copy(update={"top": top, "top_overlap": card.overlap(top, items)})


def _judge_overlap(
    found: Judgement, now: Metrics, before: Metrics | None, chosen_floor: float | None, where: str = ""
) -> None:
    """A floor that someone set is a promise, and always gates. The default one gates only beyond noise."""
    if now.top_overlap is None:
        return
    name = f"top-{now.top} overlap{where}"
    floor, beyond_noise = chosen_floor, True
    if before and (earlier := before.top_overlap) is not None:
        floor = earlier - DEFAULT_SLACK if floor is None else floor
        places = now.top * before.repeats, now.top * now.repeats
        if not (now.deterministic and before.deterministic):
            beyond_noise = chosen_floor is not None or overlap_fall(earlier, now.top_overlap, *places) <= ALPHA_OVERLAP
            if floor > 0 and overlap_fall(earlier, floor, *places) > ALPHA_OVERLAP:
                effect = "only a far larger fall fails" if chosen_floor is None else "your floor may fail by chance"
                found.notes.append(
                    f"{name.capitalize()} is too noisy to gate on at {floor:.0%}: chance alone can move it that far "
                    f"from the baseline's {earlier:.0%}, so {effect}. Raise N or the repeats."
                )
    if floor is not None and now.top_overlap < floor - ROUNDING and beyond_noise:
        found.reasons.append(f"{name} is {now.top_overlap:.0%}, under the floor of {floor:.0%}")


def _summary(found: Judgement, now: Metrics, before: Metrics | None) -> str:
    if found.reasons:
        more = len(found.reasons) - 2
        return f"Regression: {', and '.join(found.reasons[:2])}{f', and {more} more' * (more > 0)}."
    figures = f"{now.mean_accuracy or 0:.1%} right on {_items(now.items)}"
    if before is None:
        return f"Pass: {figures}, with no baseline yet to fall from."
    standing = "no net loss" if now.deterministic and before.deterministic else "no loss beyond noise"
    caveats = [found.broke] if found.broke else []
    if found.too_small:
        caveats.append("the slice is too small to tell")
    return f"Pass: {figures}, with {standing}{', but ' * bool(caveats)}{' and '.join(caveats)}."


def _went_wrong(items: list[str]) -> str:
    return f"{_named(items)} went from always right to always wrong"


def _named(items: list[str]) -> str:
    first = ", ".join(item[:30] for item in items[:ITEMS_NAMED])
    return f"{_items(len(items))} ({first}{', …' * (len(items) > ITEMS_NAMED)})"


def _items(count: int) -> str:
    return f"{count:,} item{'s' * (count != 1)}"


def _points(share: float) -> str:
    return f"{share * 100:.{1 if share >= 0.001 else 3}f} points"
