from datetime import date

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
