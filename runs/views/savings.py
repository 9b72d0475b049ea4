"""What a map saved against a plain one, how its cascade did, and the batches that it waits for."""

from django.http import HttpRequest
from django.template.loader import render_to_string

from runs.models import BatchState, Run, Saving


def savings_panel(request: HttpRequest, run: Run) -> list[str]:
    if run.kind != "map":
        return []
    savings = list(run.savings.all())
    saved = sum(saving.amount for saving in savings)
    cascade = (run.output or {}).get("cascade")
    context = {
        "run": run,
        "batches": run.batches.exclude(state=BatchState.ENDED).order_by("joined_at")
        if run.held or run.is_active
        else (),
        "savings": savings,
        "saved": saved,
        "plain": run.cost + saved,
        "estimated": any(saving.way == Saving.Way.LOCAL for saving in savings),
        "cascade": cascade,
        "audit_falls_short": cascade and _falls_short(cascade["agreed"], cascade["audited"], cascade["precision"]),
    }
    return [render_to_string("swarms/map/_savings.html", context, request)]


def _falls_short(agreed: int, audited: int, precision: float) -> bool:
    """By more than two standard deviations, since an audit is small."""
    return agreed < audited * precision - 2 * (audited * precision * (1 - precision)) ** 0.5
