from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from ninja import File, Router, Schema, UploadedFile

from runs.api.common import ApiRequest, Problem, paged
from runs.models import Dataset, Item
from runs.models.access import visible_datasets
from runs.service.uploads import import_files

router = Router(tags=["Datasets"])


class DatasetOut(Schema):
    id: str
    name: str
    count: int
    columns: list[str]


class ItemOut(Schema):
    item_id: str
    fields: dict[str, Any]


@router.post("/datasets", response={200: DatasetOut, 422: Problem})
def upload(request: ApiRequest, files: File[list[UploadedFile]]) -> Dataset:
    return import_files(request.auth, files)


@router.get("/datasets", response=list[DatasetOut])
@paged
def list_datasets(request: ApiRequest) -> QuerySet[Dataset]:
    return visible_datasets(request.auth)


@router.get("/datasets/{dataset_id}/items", response=list[ItemOut])
@paged
def items(request: ApiRequest, dataset_id: str) -> QuerySet[Item]:
    return get_object_or_404(visible_datasets(request.auth), id=dataset_id).items.all()
