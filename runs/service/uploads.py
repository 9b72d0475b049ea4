"""Datasets from uploads, paths, pasted text, projects and other datasets."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path, PurePosixPath

from django.contrib.auth.models import User
from django.core.files.uploadedfile import TemporaryUploadedFile, UploadedFile
from django.db.models import QuerySet

from runs.models import Dataset, DatasetOrigin, Item
from runs.models.people import source_key
from runs.refusal import BadInput
from runs.sources.archives import is_litter
from runs.sources.contents import open_snapshot
from runs.sources.datasets import NUMBERED, OnProgress, import_dataset, sources_of, store_rows
from runs.sources.item_files import PASTED, Reading, Row, Upload, check_size
from runs.sources.item_files.own_exports import counted_bytes
from runs.sources.project_items import Unit, project_rows
from runs.sources.projects import find_project


def import_files(user: User, files: Sequence[UploadedFile], id_column: str | None = None) -> Dataset:
    uploads = [Upload(file.name or "", _content(file)) for file in files]
    check_size(sum(map(counted_bytes, uploads)))
    return import_dataset(user, uploads, id_column)


def import_paths(
    user: User, paths: Sequence[Path], id_column: str | None = None, on_progress: OnProgress = None
) -> Dataset:
    """A folder stands for every file under it."""
    try:
        uploads = [Upload(name, file) for path in paths for name, file in _files_at(path)]
        check_size(sum(map(counted_bytes, uploads)))
    except OSError as error:
        raise BadInput(f"Cannot read {error.filename}: {error.strerror}.") from None
    return import_dataset(user, uploads, id_column, on_progress)


def import_lines(user: User, text: str) -> Dataset:
    return import_dataset(user, [Upload(PASTED, text.encode())])


def import_project(user: User, name: str, unit: Unit, glob: str = "") -> Dataset:
    """The project's latest snapshot, one item for each file or Python function."""
    project = find_project(user, name)
    if project.snapshot_id is None:
        raise BadInput(f"“{project.name}” has no snapshot yet. Take one on its page.")
    reading = Reading()
    dataset = derived_dataset(user, f"{project.name} {unit} {glob}".strip(), [source_key(project)])
    return store_rows(dataset, project_rows(open_snapshot(project.snapshot_id), unit, glob, reading), "id", reading)


def with_id_column(user: User, dataset: Dataset, id_column: str) -> Dataset:
    """A dataset never changes, so this is a copy. It takes the place of the user's own original in lists."""
    copy = derived_dataset(user, dataset.name, sources_of(dataset))
    store_rows(copy, stored_rows(dataset.items.all()), id_column, Reading(notes=list(dataset.notes)))
    Dataset.objects.filter(id=dataset.id, owner=user).update(listed=False)
    return copy


def sample_of(user: User, dataset: Dataset, size: int) -> Dataset:
    """Items spread evenly through the list, since an export is often sorted."""
    items = dataset.items.filter(position__in={dataset.count * step // size for step in range(size)})
    sample = derived_dataset(user, f"a sample of {dataset.name}", sources_of(dataset), listed=False)
    blank = dict.fromkeys(dataset.columns, "")
    rows = (Row(row.place, blank | row.fields) for row in stored_rows(items))
    return store_rows(sample, rows, dataset.id_column or NUMBERED)


def items_being_read(user: User) -> int:
    """How far the user's latest import has come, or 0 if it has ended."""
    latest = Dataset.objects.filter(owner=user).only("count").first()
    last = latest.items.values_list("position", flat=True).last() if latest and not latest.count else None
    return 0 if last is None else last + 1


def derived_dataset(user: User, name: str, sources: Iterable[str], listed: bool = True) -> Dataset:
    """An empty dataset that only those may see who may see all of its sources."""
    dataset = Dataset.objects.create(owner=user, name=name[:200], listed=listed)
    DatasetOrigin.objects.bulk_create(DatasetOrigin(dataset=dataset, source=source) for source in set(sources))
    return dataset


def stored_rows(items: QuerySet[Item]) -> Iterator[Row]:
    """In pages, with no cursor left open: the caller writes to the database as it reads."""
    after = -1
    while page := list(items.filter(position__gt=after).values_list("position", "fields")[:1000]):
        yield from (Row(f"item {position + 1}", fields) for position, fields in page)
        after = page[-1][0]


def _content(file: UploadedFile) -> bytes | Path:
    return Path(file.temporary_file_path()) if isinstance(file, TemporaryUploadedFile) else b"".join(file.chunks())


def _files_at(path: Path) -> Iterator[tuple[str, Path]]:
    if not path.is_dir():
        yield path.name, path
        return
    for file in sorted(path.rglob("*")):
        inner = PurePosixPath(file.relative_to(path))
        if file.is_file() and not is_litter(inner) and not any(part.startswith(".") for part in inner.parts):
            yield str(inner), file
