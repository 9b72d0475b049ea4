from django.contrib import admin
from unfold.admin import ModelAdmin

from runs.admin.trimmed import TrimmedDecimals
from runs.models import ModelAlias, ModelPrice
from runs.models.pricing import resolve_model
from runs.money import nanos, readable
from runs.refusal import Refusal


@admin.register(ModelAlias)
class ModelAliasAdmin(ModelAdmin):
    list_display = ["name", "model_id", "price"]

    @admin.display(description="price for a million tokens")
    def price(self, alias: ModelAlias) -> str:
        try:
            rates = resolve_model(alias.name).tiers[0]
        except Refusal:
            return "None known: add one under Model prices"
        return f"{readable(rates.input)} in, {readable(rates.output)} out"


@admin.register(ModelPrice)
class ModelPriceAdmin(ModelAdmin):
    form = TrimmedDecimals
    list_display = ["model_id", "price"]

    @admin.display(description="price for a million tokens")
    def price(self, price: ModelPrice) -> str:
        return f"{readable(nanos(price.input))} in, {readable(nanos(price.output))} out"
