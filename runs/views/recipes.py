"""The list of recipes, and the form that makes or changes one."""

from typing import Any
from urllib.parse import urlencode

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path, reverse

from runs.forms.recipe import RecipeForm
from runs.models import SavedRecipe
from runs.models.access import may_change, require_member, visible_datasets
from runs.refusal import Refusal
from runs.service.recipes import save_recipe
from runs.service.uploads import import_files
from runs.views.common import SignedIn


def recipe_list(request: SignedIn) -> HttpResponse:
    recipes = [(recipe, may_change(request.user, recipe.owner_id)) for recipe in SavedRecipe.objects.all()]
    return render(request, "recipes/list.html", {"recipes": recipes})


def recipe_form(request: SignedIn, name: str | None = None) -> HttpResponse:
    """Someone who may not change a recipe gets a copy of it."""
    require_member(request.user)
    source = name or request.GET.get("from")
    base = get_object_or_404(SavedRecipe, name=source) if source else None
    changing = base if base and name and may_change(request.user, base.owner_id) else None
    body = base.body if base else {}
    context: dict[str, Any] = {"changing": changing, "copying": None if changing else base}
    if request.method != "POST":
        form = RecipeForm(body, name=f"{base.name[:45]}-copy" if base and not changing else "")
    else:
        form = RecipeForm(body, request.POST, request.FILES)
        try:
            _take_examples(request, form)
            if "save" in request.POST:
                return _saved(request, save_recipe(request.user, form.data.get("name", ""), form.body(), changing))
        except Refusal as refusal:
            context["problem"] = refusal.detail
    datasets = visible_datasets(request.user)
    context["examples"] = datasets.filter(id=form.data.get("new_examples") or body.get("examples") or "").first()
    context["items"] = datasets.filter(id=request.GET.get("dataset", "")).first()
    return render(request, "recipes/form.html", context | {"form": form})


def _take_examples(request: SignedIn, form: RecipeForm) -> None:
    """A file field cannot be filled in again, so the file is stored at once."""
    if files := request.FILES.getlist("examples_file"):
        form.data["new_examples"] = import_files(request.user, files, "").id  # type: ignore[index]


def _saved(request: SignedIn, recipe: SavedRecipe) -> HttpResponse:
    messages.success(request, f"Saved “{recipe.name}”.")
    query = {"kind": "map", "recipe": recipe.name, "dataset": request.GET.get("dataset", "")}
    return redirect(f"{reverse('launch')}?{urlencode(query)}")


urls = [
    path("recipes/", recipe_list, name="recipes"),
    path("recipes/new/", recipe_form, name="new_recipe"),
    path("recipes/<slug:name>/edit/", recipe_form, name="recipe"),
]
