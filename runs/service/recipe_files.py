"""A recipe file, whose `examples` is a path where the API has a dataset's id."""

from pathlib import Path
from typing import Any

from django.contrib.auth.models import User

from runs.models.access import visible_datasets
from runs.service.uploads import import_paths
from runs.sources.spec_files import read_spec_file


def read_recipe_file(user: User, path: Path) -> Any:
    return with_examples_imported(user, read_spec_file(path), path.parent)


def with_examples_imported(user: User, recipe: Any, folder: Path) -> Any:
    """Imports the file that the recipe names, relative to `folder`. A dataset's id is left as it is."""
    examples = recipe.get("examples") if isinstance(recipe, dict) else None
    if not isinstance(examples, str) or visible_datasets(user).filter(id=examples).exists():
        return recipe
    return recipe | {"examples": import_paths(user, [folder / examples]).id}
