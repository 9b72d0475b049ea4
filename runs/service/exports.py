"""A map's ranked rows as a file."""

import os
from pathlib import Path

import orjson

from runs.models import Run
from runs.refusal import BadInput


def check_export_path(path: Path) -> None:
    """Called before the launch, so that nothing is spent on results that cannot be saved."""
    if path.suffix.lower() != ".jsonl":
        raise BadInput(f"{path} must end in .jsonl.")
    if path.is_dir() or not os.access(path if path.exists() else path.parent, os.W_OK):
        raise BadInput(f"Cannot write {path}.")


def export_results(run: Run, path: Path) -> None:
    names = ("item_id", "status", "fields", "reason", "worker")
    with path.open("wb") as file:
        for row in run.results.values_list("item__item_id", *names[1:]).iterator():
            file.write(orjson.dumps(dict(zip(names, row, strict=True))) + b"\n")
