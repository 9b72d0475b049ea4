from typing import Any

from django.db.models import QuerySet
from ninja import Body, Router, Schema

from runs.api.common import ApiRequest, Problem, paged
from runs.models import SavedRecipe
from runs.service.recipes import save_recipe
from runs.strategies.map_reduce.recipe import Recipe

router = Router(tags=["Recipes"])


class RecipeOut(Schema):
    name: str
    body: dict[str, Any]


@router.get("/recipes", response=list[RecipeOut])
@paged
def list_recipes(request: ApiRequest) -> QuerySet[SavedRecipe]:
    return SavedRecipe.objects.all()


@router.put("/recipes/{slug:name}", response={200: RecipeOut, 422: Problem})
def put_recipe(request: ApiRequest, name: str, recipe: Body[Recipe]) -> SavedRecipe:
    body = recipe.model_dump(mode="json", exclude_unset=True)
    return save_recipe(request.auth, name, body, SavedRecipe.objects.filter(name=name).first())
