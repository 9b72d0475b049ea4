"""Saves recipes."""

from typing import Any

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction

from runs.models import SavedRecipe
from runs.models.access import may_change, require_member
from runs.refusal import BadInput, Refusal, parse
from runs.strategies.map_reduce.recipe import Recipe


def save_recipe(user: User, name: str, body: dict[str, Any], replacing: SavedRecipe | None = None) -> SavedRecipe:
    require_member(user)
    parse(Recipe, body).require_map_shape()
    if replacing:
        require_editable(user, replacing)
    recipe = replacing or SavedRecipe(name=name, owner=user)
    recipe.body = body
    try:
        recipe.clean_fields(exclude=["body"])
        with transaction.atomic():
            recipe.save()
    except ValidationError:
        raise BadInput("A recipe's name is up to 50 letters, digits, hyphens and underscores.") from None
    except IntegrityError:
        raise BadInput(f"There is already a recipe named “{name}”.") from None
    return recipe


def require_editable(user: User, recipe: SavedRecipe) -> None:
    if not may_change(user, recipe.owner_id):
        raise Refusal("forbidden", f"Only its owner or an admin may change “{recipe.name}”. Make a copy of your own.")
