"""The files around a map: its items, its recipe and its results."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from rich.console import Console

from runs.models import Run
from runs.refusal import BadInput
from runs.service.exports import export_results
from runs.service.recipe_files import read_recipe_file, with_examples_imported
from runs.service.uploads import import_paths
from swarmweb.accounts.people import first_admin
from swarmweb.cli.following import say

LOG_SECONDS = 2


def read_items(paths: list[Path], id_column: str | None = None) -> str:
    with _counting("items read") as on_progress:
        dataset = import_paths(first_admin(), paths, id_column, on_progress)
    for note in dataset.notes:
        say(note, err=True)
    return dataset.id


def read_recipe(recipe: Any, folder: Path) -> Any:
    if _is_path(recipe):
        return read_recipe_file(first_admin(), folder / recipe)
    return with_examples_imported(first_admin(), recipe, folder)


def write_results(run: Run, path: Path) -> None:
    with _counting("rows written") as on_progress:
        export_results(run, path, on_progress)


def with_files_read(spec: Any, folder: Path) -> Any:
    """In a map's spec file, `items` and `recipe` may be paths, relative to that file."""
    if not isinstance(spec, dict) or spec.get("kind") != "map":
        return spec
    if "recipe" in spec:
        spec["recipe"] = read_recipe(spec["recipe"], folder)
    if "items" in spec:
        items, id_column = spec.pop("items"), spec.pop("id_column", None)
        paths = items if isinstance(items, list) else [items]
        if "dataset" in spec or not all(isinstance(name, str) for name in [*paths, id_column or ""]):
            raise BadInput("“items” is a path or a list of paths, in place of “dataset”, and “id_column” is a name.")
        spec["dataset"] = read_items([folder / path for path in paths], id_column)
    elif _is_path(spec.get("dataset")):
        raise BadInput("“dataset” is the id of an upload. Name a file under “items” instead.")
    return spec


def _is_path(value: Any) -> bool:
    return isinstance(value, str) and bool(Path(value).suffix)


@contextmanager
def _counting(what: str) -> Iterator[Callable[[int], None]]:
    """A spinner on a terminal; in a log, a line every few seconds."""
    console = Console(stderr=True)
    said = time.monotonic()

    def show(count: int) -> None:
        nonlocal said
        status.update(f"{count:,} {what}")
        if not console.is_terminal and time.monotonic() - said > LOG_SECONDS:
            say(f"{count:,} {what}.", err=True)
            said = time.monotonic()

    with console.status("") as status:
        yield show
