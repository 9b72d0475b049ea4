from typing import Any, cast

from django.core.validators import MinValueValidator
from django.db import models

from runs.llm.prices import Model, Rates, Thinking, published
from runs.money import nanos
from runs.refusal import Refusal


class ModelAlias(models.Model):
    name = models.SlugField(unique=True, help_text="What recipes and launches call it, such as cheap or smart.")
    model_id = models.CharField(max_length=200, help_text="The provider's name for the model.")

    class Meta:
        ordering = ["name"]
        verbose_name_plural = "model aliases"

    def __str__(self) -> str:
        return self.name


def _rate(name: str, **options: Any) -> models.DecimalField:
    return models.DecimalField(name, max_digits=12, decimal_places=6, validators=[MinValueValidator(0)], **options)


class ModelPrice(models.Model):
    """A price that replaces the published one, or prices a model that has none."""

    model_id = models.CharField(max_length=200, unique=True)
    input = _rate("input", help_text="Dollars for a million tokens, like every rate here. Enter 0 for your own server.")
    output = _rate("output")
    cache_read = _rate("cache read", null=True, blank=True, help_text="If empty, a tenth of the input rate.")
    cache_write = _rate("cache write", null=True, blank=True, help_text="If empty, 1.25 times the input rate.")
    thinking = models.CharField(
        max_length=10,
        blank=True,
        choices={"optional": "Can be turned off", "always": "Always thinks", "never": "Does not think"},
        help_text="If empty, as published; a model that is not published is taken not to think.",
    )
    context_window = models.PositiveIntegerField(null=True, blank=True, help_text="In tokens. If empty, as published.")

    class Meta:
        ordering = ["model_id"]

    def __str__(self) -> str:
        return self.model_id

    def as_model(self) -> Model:
        base = nanos(self.input)
        rates = Rates(
            input=base,
            output=nanos(self.output),
            cache_read=base // 10 if self.cache_read is None else nanos(self.cache_read),
            cache_write=base * 5 // 4 if self.cache_write is None else nanos(self.cache_write),
            cache_write_1h=base * 2,
        )
        known = published(self.model_id) or Model(id=self.model_id, tiers=(), thinking="never")
        return Model(
            id=self.model_id,
            tiers=(rates,),
            web_search=known.web_search,
            thinking=cast(Thinking, self.thinking) or known.thinking,
            context_window=self.context_window or known.context_window,
        )


def resolve_model(name: str) -> Model:
    """An alias or a provider's model id, with today's prices."""
    model_id = ModelAlias.objects.filter(name=name).values_list("model_id", flat=True).first() or name
    override = ModelPrice.objects.filter(model_id=model_id).first()
    if model := override.as_model() if override else published(model_id):
        return model
    raise Refusal(
        "unpriced_model",
        f"“{model_id}” has no known price, so no cap could hold. "
        "An admin can enter one under Model prices (0 for your own server).",
    )
