from django.contrib import admin

from runs.admin.trimmed import TrimmedDecimals
from runs.models import ModelAlias, ModelPrice
from runs.models.pricing import resolve_model
from runs.money import nanos, readable
from runs.refusal import Refusal


@admin.register(ModelAlias)
class ModelAliasAdmin(admin.ModelAdmin):
    list_display = ["name", "model_id", "price"]

    @admin.display(description="price for a million tokens")
    def price(self, alias: ModelAlias) -> str:
        try:
            rates = resolve_model(alias.name).tiers[0]
        except Refusal:
            return "None known: add one under Model prices"
        return f"{readable(rates.input)} in, {readable(rates.output)} out"


@admin.register(ModelPrice)
class ModelPriceAdmin(admin.ModelAdmin):
    form = TrimmedDecimals
    fields = ["model_id", ("input", "output"), ("cache_read", "cache_write"), ("thinking", "context_window")]
    list_display = ["model_id", "price"]

    @admin.display(description="price for a million tokens")
    def price(self, price: ModelPrice) -> str:
        return f"{readable(nanos(price.input))} in, {readable(nanos(price.output))} out"
