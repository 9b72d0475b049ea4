from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.html import format_html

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
    """Recipes are written in the app's own form. The JSON is for a schema that the form cannot express."""

    form = RecipeForm
    list_display = ["name", "description", "owner"]
    list_select_related = ["owner"]
    search_fields = ["name"]
    readonly_fields = ["what_it_does"]
    fieldsets = [
        (None, {"fields": ["what_it_does"]}),
        (None, {"fields": [("name", "owner")]}),
        ("Edit as JSON", {"fields": ["body"], "classes": ["collapse"]}),
    ]

    def add_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        return redirect("new_recipe")

    def formfield_for_foreignkey(self, *args: Any, **kwargs: Any) -> Any:
        return super().formfield_for_foreignkey(*args, **kwargs, empty_label="Nobody: only admins change it")

    def what_it_does(self, recipe: SavedRecipe) -> str:
        return format_html(
            '<div class="stack"><p>{}</p><p><a class="button" href="{}">Edit in the recipe form</a></p></div>',
            recipe.description or "It has no description.",
            reverse("recipe", args=[recipe.name]),
        )
