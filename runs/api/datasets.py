from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from ninja import File, Form, Router, Schema, Status, UploadedFile

from runs.api.common import ApiRequest, Problem, paged
from runs.models import Dataset, Item
from runs.models.access import visible_datasets
from runs.service.upkeep import deletion
from runs.service.uploads import import_files, import_project
from runs.sources.datasets import text_columns
from runs.sources.project_items import Unit

router = Router(tags=["Datasets"])


class DatasetOut(Schema):
    id: str
    name: str
    count: int
    columns: list[str]
    id_column: str
    text_columns: list[str]
    notes: list[str]

    @staticmethod
    def resolve_text_columns(dataset: Dataset) -> list[str]:
        return text_columns(dataset)


class FromProject(Schema):
    project: str
    unit: Unit = "files"
    glob: str = ""


class ItemOut(Schema):
    item_id: str
    fields: dict[str, Any]


@router.post("/datasets", response={200: DatasetOut, 422: Problem})
def upload(request: ApiRequest, files: File[list[UploadedFile]], id_column: Form[str | None] = None) -> Dataset:
    """Without `id_column`, the id column is found by its name. An empty one numbers the items."""
    return import_files(request.auth, files, id_column)


@router.post("/datasets/from-project", response={200: DatasetOut, 422: Problem})
def from_project(request: ApiRequest, source: FromProject) -> Dataset:
    """One item for each of a project's files or Python functions."""
    return import_project(request.auth, source.project, source.unit, source.glob)


@router.get("/datasets", response=list[DatasetOut])
@paged
def list_datasets(request: ApiRequest) -> QuerySet[Dataset]:
    return visible_datasets(request.auth).filter(listed=True)


@router.get("/datasets/{dataset_id}/items", response=list[ItemOut])
@paged
def items(request: ApiRequest, dataset_id: str) -> QuerySet[Item]:
    return get_object_or_404(visible_datasets(request.auth), id=dataset_id).items.all()


@router.delete("/datasets/{dataset_id}", response={204: None, 422: Problem})
def delete_dataset(request: ApiRequest, dataset_id: str, with_runs: bool = False) -> Status[None]:
    """Refused while jobs that read it exist, unless `with_runs` deletes those too."""
    deletion.delete_dataset(request.auth, get_object_or_404(visible_datasets(request.auth), id=dataset_id), with_runs)
    return Status(204, None)
