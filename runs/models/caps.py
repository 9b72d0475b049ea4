from decimal import Decimal

from django.conf import settings
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models

from runs.models.budget import DAY
from runs.money import nanos


def _dollars(name: str, default: int, help_text: str) -> models.DecimalField:
    limits = [MinValueValidator(0), MaxValueValidator(10**6)]
    return models.DecimalField(
        name, max_digits=15, decimal_places=6, default=Decimal(default), validators=limits, help_text=help_text
    )


def _count(default: int, most: int, help_text: str) -> models.IntegerField:
    limits = [MinValueValidator(1), MaxValueValidator(most)]
    return models.IntegerField(default=default, validators=limits, help_text=help_text)


class Caps(models.Model):
    """The installation's limits: a single row."""

    job_usd = _dollars("job cap ($)", 5, "The most that one launch may spend, and its cap unless it names a lower one.")
    day_usd = _dollars("day cap ($)", 25, "The most that everyone together may spend in a UTC day.")
    user_month_usd = _dollars("user's month cap ($)", 100, "The most that one person may spend in a calendar month.")
    max_children = _count(20, 1000, "Workers under one parent, or agents in one swarm. A longer list becomes pages.")
    max_concurrent_calls = _count(20, 1000, "Model calls that each worker process has under way at once.")
    max_depth = _count(2, 8, "How deep agents may nest through the task tool.")
    max_items = _count(100_000, 10**7, "Items in one dataset.")
    allow_web = models.BooleanField(
        "allow the web",
        default=False,
        help_text="Lets roles use the provider's search and fetch tools. The provider does not bound their tokens, "
        "so such a call could pass its hold, and the job its cap.",
    )

    class Meta:
        verbose_name = verbose_name_plural = "caps"
        constraints = [models.CheckConstraint(condition=models.Q(id=1), name="one_row_of_caps")]

    def __str__(self) -> str:
        return "Caps"

    @classmethod
    def current(cls) -> "Caps":
        return cls.objects.filter(id=1).first() or cls(id=1)

    def for_budget(self, budget_id: str) -> int:
        return nanos(self.day_usd if budget_id.startswith(DAY) else self.user_month_usd)


class CapChange(models.Model):
    changed_at = models.DateTimeField("when", auto_now_add=True)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, verbose_name="who")
    cap = models.CharField(max_length=40)
    old_value = models.TextField()
    new_value = models.TextField()

    class Meta:
        ordering = ["-changed_at", "-id"]

    def __str__(self) -> str:
        return f"{self.cap}: {self.old_value} to {self.new_value}"
