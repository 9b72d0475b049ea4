"""A suite from files alone. What the files say replaces whatever an earlier load of them stored."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import Any

from django.contrib.auth.models import User
from django.core.files.uploadedfile import UploadedFile
from pydantic import Field

from evals.models import Golden, Suite
from evals.service import goldens, label_tables
from evals.service.baseline_files import BaselineFile, read_baseline, store_baseline
from evals.service.slices import items_digest
from evals.service.suites import save_suite
from evals.specs import MAX_VARIANTS, Name, Settings, SuiteSpec, Variant
from evals.store.goldens import frozen_ranking
from runs.models import Dataset
from runs.models.access import require_member
from runs.refusal import BadInput, parse
from runs.service.recipe_files import with_examples_imported
from runs.service.uploads import import_paths
from runs.sources.item_files import check_size
from runs.sources.projects import folder_project
from runs.sources.spec_files import read_spec_file

EXAMPLE = Path(__file__).parent.parent / "example"
SPEC_SUFFIXES = (".json", ".toml")


class SuiteFile(Settings):
    name: Name
    items: str
    golden: str
    baseline: str | None = None
    recipe: str | dict[str, Any] | None = None
    spec: dict[str, Any] | None = None
    project: str | None = None
    size: int | None = Field(None, ge=1)
    variants: list[Variant] = Field([], max_length=MAX_VARIANTS - 1)


@dataclass(frozen=True)
class Loaded:
    suite: Suite
    variants: list[Variant]
    baseline_path: Path | None


@dataclass(frozen=True)
class Folder:
    """Where a file's paths lead. Those of an upload reach only the files that were sent with it."""

    path: Path
    is_upload: bool = False

    def __truediv__(self, name: str) -> Path:
        if "\0" in name:
            raise BadInput("A path cannot hold a NUL character.")
        return self.path / (PurePosixPath(name).name.strip(".") or "unnamed" if self.is_upload else name)

    def file(self, name: str) -> Path:
        if self.is_upload and not (self / name).is_file():
            raise BadInput(f"The suite names “{name}”, which is not among the files that were sent.")
        return self / name


def load_suite(
    user: User, path: Path, recipe: Path | None = None, new_baseline: bool = False, is_upload: bool = False
) -> Loaded:
    """Without a baseline the golden is ranked by the recipe's reduce; with one, by the reduce that it froze."""
    require_member(user)
    file, folder = parse(SuiteFile, read_spec_file(path)), Folder(path.parent, is_upload)
    if new_baseline and not file.baseline:
        raise BadInput(f'{path.name} names no file to save a baseline in. Set its “baseline”, as to "baseline.json".')
    baseline_path = folder / file.baseline if file.baseline else None
    baseline = _baseline(baseline_path, is_upload) if baseline_path and not new_baseline else None
    spec = file.spec
    if file.project:
        is_folder = not is_upload and (folder / file.project).is_dir()
        project = folder_project(user, folder / file.project).name if is_folder else file.project
        spec = {"kind": "research"} | (spec or {}) | {"project": project}
    body = _recipe(user, Folder(Path()), str(recipe)) if recipe else _recipe(user, folder, file.recipe)
    variants = [
        one.model_copy(update={"label": one.title, "recipe": _recipe(user, folder, one.recipe)})
        for one in file.variants
    ]
    earlier = Suite.objects.filter(owner=user, name=file.name, from_file=True).first()
    dataset = _items(user, folder.file(file.items), earlier)
    settings = file.model_dump(include={*Settings.model_fields, "name", "size"})
    wanted = SuiteSpec(**settings, dataset=dataset.id, recipe=body, spec=spec)
    suite = save_suite(user, wanted, earlier or Suite(owner=user, from_file=True))
    try:
        if baseline and baseline.suite != suite.name and baseline.golden.items_digest != suite.items_digest:
            raise BadInput(f"{file.baseline} is the baseline of “{baseline.suite}”, a suite with other items.")
        golden = _golden(user, suite, folder.file(file.golden), baseline.golden if baseline else None)
    except BadInput:
        if not earlier:
            suite.delete()
        raise
    suite.baseline = store_baseline(golden, baseline, baseline_path.name) if baseline and baseline_path else None
    suite.save(update_fields=["baseline"])
    return Loaded(suite, [Variant(), *variants], baseline_path)


def load_uploaded_suite(user: User, suite_file: UploadedFile, others: Sequence[UploadedFile]) -> Suite:
    check_size(sum(file.size or 0 for file in [suite_file, *others]))
    with TemporaryDirectory() as scratch:
        folder = Folder(Path(scratch), is_upload=True)
        try:
            for file in [*others, suite_file]:
                with (folder / (file.name or "")).open("wb") as copy:
                    shutil.copyfileobj(file, copy)
            return load_suite(user, folder / (suite_file.name or ""), is_upload=True).suite
        except OSError as error:
            raise BadInput(f"Cannot use these files: {error.strerror}.") from None
        except BadInput as refusal:
            raise BadInput(refusal.detail.replace(f"{scratch}/", "")) from None


def is_example(suite: Suite) -> bool:
    return suite.from_file and suite.name == read_spec_file(EXAMPLE / "suite.toml")["name"]


def _baseline(path: Path, is_upload: bool) -> BaselineFile:
    """A baseline that was mistyped or never committed would otherwise let every change pass."""
    if not path.exists():
        remedy = "Send it too" if is_upload else "Write it with --save-baseline and commit it"
        raise BadInput(
            f"The suite's baseline, {path}, is missing, so no fall could be seen. "
            f"{remedy}, or take “baseline” out of the suite file to do without one."
        )
    return read_baseline(path)


def _recipe(user: User, folder: Folder, recipe: str | dict[str, Any] | None) -> Any:
    body: Any = recipe
    if isinstance(recipe, str) and Path(recipe).suffix.lower() in SPEC_SUFFIXES:
        path = folder.file(recipe)
        body, folder = read_spec_file(path), Folder(path.parent, folder.is_upload)
        if not isinstance(body, dict):
            raise BadInput(f"{path.name} must hold a recipe, which is an object.")
    if folder.is_upload and isinstance(body, dict) and isinstance(examples := body.get("examples"), str):
        body = body | {"examples": (folder / examples).name}
    return with_examples_imported(user, body, folder.path)


def _items(user: User, path: Path, earlier: Suite | None) -> Dataset:
    dataset = import_paths(user, [path])
    if earlier and items_digest(dataset) == earlier.items_digest:
        dataset.delete()
        return earlier.dataset
    return dataset


def _golden(user: User, suite: Suite, path: Path, frozen: goldens.Frozen | None) -> Golden:
    """Committing the file is its approval. A new version is kept only if something in it differs."""
    current, labels = suite.golden, import_paths(user, [path])
    try:
        golden = label_tables.import_labels(user, suite, labels, is_scratch=True)
    finally:
        labels.delete()
    # Otherwise, taking a field out of the recipe would take its test out too, and pass.
    if frozen and (gone := [name for name in frozen.compared if name not in golden.compared]):
        golden.delete()
        raise BadInput(
            f"The baseline was scored on “{gone[0]}”, which the recipe's schema or the golden no longer has. "
            "If that is meant, write a new baseline with --save-baseline."
        )
    goldens.approve(user, golden, frozen)
    parts = ("digest", "items_digest", "sort", "order", "schema", "compared")
    is_same = current and all(getattr(current, part) == getattr(golden, part) for part in parts)
    if current and is_same and frozen_ranking(current) == frozen_ranking(golden):
        golden.delete()
        return current
    return golden
