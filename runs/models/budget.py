from datetime import date, timedelta

from django.db import models
from django.db.models import Q

from runs.models.fields import counter

DAY = "day:"
USER_MONTH = "user:"


class Budget(models.Model):
    """What a UTC day, or one user's month, has spent. A job's or a role's budget is on its Run."""

    id = models.CharField(primary_key=True, max_length=40)
    cap = models.BigIntegerField()
    held = counter()
    spent = counter()

    class Meta:
        constraints = [models.CheckConstraint(condition=Q(held__gte=0, spent__gte=0), name="budget_not_negative")]


def budget_ids(owner_id: int | None, day: date) -> tuple[str, str]:
    text = day.isoformat()
    return f"{DAY}{text}", f"{USER_MONTH}{owner_id}:{text[:7]}"


def budget_name(budget_id: str) -> str:
    return "today's cap" if budget_id.startswith(DAY) else "this month's cap for this user"


def when_it_can_go_on(budget_id: str, today: date, cap: int, needed: int) -> str:
    if needed > cap:
        return "It can go on once an admin raises that cap."
    next_month = (today.replace(day=1) + timedelta(days=31)).replace(day=1)
    day = today + timedelta(days=1) if budget_id.startswith(DAY) else next_month
    return f"It can go on from 00:00 UTC on {day.day} {day:%B %Y}, or sooner if an admin raises that cap."


def current_budgets(today: date) -> models.QuerySet[Budget]:
    """Today's, and every user's of this month."""
    return Budget.objects.filter(Q(id=f"{DAY}{today}") | Q(id__startswith=USER_MONTH, id__endswith=f":{today:%Y-%m}"))


def owner_of(budget_id: str) -> int | None:
    return int(budget_id.split(":")[1]) if budget_id.startswith(USER_MONTH) else None
