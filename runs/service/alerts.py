"""Warnings that a day's or a month's cap is near or reached: a banner on every page, and a webhook."""

import logging
from dataclasses import dataclass
from datetime import timedelta

from django.conf import settings
from django.contrib.auth.models import User
from django.db.models import F, OuterRef, Subquery
from django.utils import timezone

from runs.models import CapAlert, Caps
from runs.models.access import is_admin
from runs.models.alert import FULL
from runs.models.budget import budget_ids, current_budgets, owner_of
from runs.money import exact, readable

log = logging.getLogger(__name__)
WEBHOOK_ATTEMPTS = 8
WEBHOOK_TIMEOUT_SECONDS = 10
FIRST_RETRY = timedelta(seconds=30)


@dataclass(frozen=True)
class Banner:
    tone: str
    text: str


def banners(user: User) -> list[Banner]:
    """Everyone is told about the day and their own month; an admin, about everyone's month too."""
    today = timezone.now().date()
    alerts = CapAlert.objects.filter(budget_id=OuterRef("id"), cap=OuterRef("cap")).order_by("-percent")
    budgets = current_budgets(today).annotate(percent=Subquery(alerts.values("percent")[:1])).filter(percent__gt=0)
    if not is_admin(user):
        budgets = budgets.filter(id__in=budget_ids(user.id, today))
    found = [
        Banner("error" if b.percent == FULL else "warning", _sentence(_whose(b.id), b.percent, b.spent, b.cap))
        for b in budgets.order_by("id")
    ]
    if Caps.objects.filter(paused=True).exists():
        found.insert(0, Banner("error", "All spending is paused. Jobs that call no paid model still run."))
    return found


def send_alerts() -> int:
    """Tells the webhook of each alert that is due, and returns how many it accepted."""
    if not settings.ALERT_WEBHOOK_URL:
        return 0
    now = timezone.now()
    sent = 0
    # An alert from before there was a webhook is stale.
    for alert in CapAlert.objects.filter(due_at__lte=now, raised_at__gt=now - timedelta(days=1)).order_by("id"):
        retry = now + FIRST_RETRY * 2**alert.attempts if alert.attempts + 1 < WEBHOOK_ATTEMPTS else None
        # Of the workers that found it, only one changes the row.
        untried = CapAlert.objects.filter(id=alert.id, attempts=alert.attempts)
        if untried.update(attempts=F("attempts") + 1, due_at=retry) and _post(alert):
            sent += CapAlert.objects.filter(id=alert.id).update(due_at=None)
    return sent


def _post(alert: CapAlert) -> bool:
    import httpx2

    username = _whose(alert.budget_id)
    body = {
        "id": alert.id,
        "text": "Swarmweb: " + _sentence(username, alert.percent, alert.spent, alert.cap),
        "cap": "user_month_usd" if username else "day_usd",
        "user": username,
        "period": alert.budget_id.rpartition(":")[2],
        "percent": alert.percent,
        "spent_usd": exact(alert.spent),
        "cap_usd": exact(alert.cap),
    }
    # Neither message has the address, since a webhook's address is its secret.
    try:
        response = httpx2.post(settings.ALERT_WEBHOOK_URL, json=body, timeout=WEBHOOK_TIMEOUT_SECONDS)
    except (httpx2.HTTPError, httpx2.InvalidURL) as error:
        log.warning("The alert webhook could not be reached: %s", type(error).__name__)
        return False
    if not response.is_success:
        log.warning("The alert webhook answered %s", response.status_code)
    return response.is_success


def _whose(budget_id: str) -> str | None:
    owner_id = owner_of(budget_id)
    return User.objects.filter(id=owner_id).values_list("username", flat=True).first() if owner_id else None


def _sentence(username: str | None, percent: int, spent: int, cap: int) -> str:
    name = f"This month's cap for {username}" if username else "Today's cap"
    state = "has been reached, and is stopping jobs" if percent == FULL else f"is over {percent}% used"
    return f"{name} {state}: {readable(spent)} of {readable(cap)} is spent."
