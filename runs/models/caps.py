from collections.abc import Iterable
from decimal import Decimal

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models

from runs.models.budget import DAY
from runs.models.fields import JSONText
from runs.models.pricing import ModelAlias, resolve_model
from runs.money import nanos
from runs.refusal import Refusal


def _dollars(name: str, default: int, help_text: str) -> models.DecimalField:
    limits = [MinValueValidator(0), MaxValueValidator(10**6)]
    return models.DecimalField(
        name, max_digits=15, decimal_places=6, default=Decimal(default), validators=limits, help_text=help_text
    )


def _count(default: int, most: int, help_text: str) -> models.IntegerField:
    limits = [MinValueValidator(1), MaxValueValidator(most)]
    return models.IntegerField(default=default, validators=limits, help_text=help_text)


def all_priced(names: list[str]) -> None:
    for name in names:
        try:
            resolve_model(name)
        except Refusal:
            raise ValidationError(f"“{name}” is neither an alias nor a model with a known price.") from None


class Caps(models.Model):
    """The installation's limits: a single row."""

    job_usd = _dollars("job cap ($)", 5, "The most that one launch may spend, and its cap unless it names a lower one.")
    day_usd = _dollars("day cap ($)", 25, "The most that everyone together may spend in a UTC day.")
    user_month_usd = _dollars("user's month cap ($)", 100, "The most that one person may spend in a calendar month.")
    max_children = _count(20, 1000, "Workers under one parent, or agents in one swarm. A longer list becomes pages.")
    max_concurrent_calls = _count(20, 1000, "Model calls that each worker process has under way at once.")
    max_depth = _count(2, 8, "How deep agents may nest through the task tool.")
    max_items = _count(100_000, 10**7, "Items in one dataset.")
    allowed_models = JSONText(
        default=list,
        blank=True,
        validators=[all_priced],
        help_text="Aliases or model ids, separated by commas, such as “cheap, smart”. If empty, any priced model.",
    )
    paused = models.BooleanField(
        "pause all spending",
        default=False,
        help_text="Each job pauses before its next paid call, and goes on by itself when you switch this off.",
    )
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

    def require_allowed(self, model_ids: Iterable[str]) -> None:
        aliases = dict(ModelAlias.objects.values_list("name", "model_id")) if self.allowed_models else {}
        allowed = {aliases.get(name, name) for name in self.allowed_models}
        if allowed and (barred := sorted(set(model_ids) - allowed)):
            raise Refusal(
                "model_not_allowed",
                f"This needs {' and '.join(barred)}, and an admin has allowed only: {', '.join(self.allowed_models)}.",
            )

    def require_spending(self) -> None:
        if self.paused:
            raise Refusal("paused", "An admin has paused all spending. Only jobs that call no paid model can run.")


class CapChange(models.Model):
    changed_at = models.DateTimeField("when", auto_now_add=True)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, verbose_name="who")
    cap = models.CharField(max_length=40)
    old_value = models.TextField()
    new_value = models.TextField()
    reason = models.TextField(blank=True)

    class Meta:
        ordering = ["-changed_at", "-id"]
        verbose_name_plural = "history of caps"

    def __str__(self) -> str:
        return f"{self.cap}: {self.old_value} to {self.new_value}"

    @property
    def cap_name(self) -> str:
        return str(Caps._meta.get_field(self.cap).verbose_name)  # type: ignore[union-attr]
