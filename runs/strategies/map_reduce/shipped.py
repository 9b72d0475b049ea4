"""The recipes and the example inbox that come with Swarmweb."""

from pathlib import Path

from runs.models import SavedRecipe
from runs.sources.spec_files import read_spec_file

FOLDER = Path(__file__).parent
EXAMPLE_INBOX = FOLDER / "example-inbox.csv"
EXAMPLE_RECIPE = "triage-rules"


def seed_recipes() -> None:
    for path in sorted((FOLDER / "recipes").glob("*.toml")):
        SavedRecipe.objects.get_or_create(name=path.stem, defaults={"body": read_spec_file(path)})
