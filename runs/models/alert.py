from django.db import models
from django.utils import timezone

WARN_AT = 80
FULL = 100


class CapAlert(models.Model):
    """A day's or a month's budget reached a threshold. Each is raised once for each value of the cap."""

    budget_id = models.CharField(max_length=40)
    cap = models.BigIntegerField()
    percent = models.IntegerField()
    spent = models.BigIntegerField()
    raised_at = models.DateTimeField(default=timezone.now)
    # When the webhook is next tried. Null once it has been told, or has been given up on.
    due_at = models.DateTimeField(null=True, default=timezone.now)
    attempts = models.IntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["budget_id", "cap", "percent"], name="one_alert_per_threshold")]

    @staticmethod
    def raise_once(budget_id: str, cap: int, spent: int, percent: int) -> None:
        CapAlert.objects.bulk_create(
            [CapAlert(budget_id=budget_id, cap=cap, spent=spent, percent=percent)], ignore_conflicts=True
        )


def threshold(spent: int, cap: int) -> int:
    """The highest threshold that this much spend has reached, or 0."""
    if not spent or 100 * spent < WARN_AT * cap:
        return 0
    return FULL if spent >= cap else WARN_AT
