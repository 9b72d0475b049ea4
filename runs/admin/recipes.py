from typing import Any

from django import forms
from django.contrib import admin

from runs.admin.json_editing import IndentedJSON
from runs.models import SavedRecipe
from runs.refusal import Refusal, parse
from runs.strategies.map_reduce.recipe import Recipe


class RecipeForm(forms.ModelForm):
    body = IndentedJSON(label="Recipe", help_text="Runs that have been launched keep the recipe they started with.")

    def clean_body(self) -> Any:
        try:
            parse(Recipe, self.cleaned_data["body"]).require_map_shape()
        except Refusal as refusal:
            raise forms.ValidationError(refusal.detail) from None
        return self.cleaned_data["body"]


@admin.register(SavedRecipe)
class RecipeAdmin(admin.ModelAdmin):
    form = RecipeForm
    list_display = ["name", "description"]
    search_fields = ["name"]
