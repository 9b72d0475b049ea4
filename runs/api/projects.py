from datetime import datetime

from django.db.models import QuerySet
from django.http import Http404
from django.shortcuts import get_object_or_404
from ninja import File, Form, Query, Router, Schema, Status, UploadedFile

from runs.api.common import ApiRequest, Problem, paged
from runs.models import Project
from runs.models.access import visible_projects, visible_snapshots
from runs.refusal import BadInput
from runs.service import projects
from runs.sources.contents import Contents, open_snapshot
from runs.sources.projects import find_project
from runs.sources.search import Ranking, search

router = Router(tags=["Projects"])


class ProjectIn(Schema):
    name: str
    path: str | None = None
    git_url: str | None = None


class SnapshotOut(Schema):
    id: str
    commit: str
    size: int
    file_count: int
    skipped_count: int
    commit_count: int
    issue_count: int
    created_at: datetime


class ProjectOut(Schema):
    id: str
    name: str
    kind: str
    source: str
    problem: str
    snapshot: SnapshotOut | None


class FileOut(Schema):
    path: str
    size: int


class SkippedOut(Schema):
    path: str
    reason: str


class TextOut(Schema):
    path: str
    text: str


CHANGED = {200: ProjectOut, 422: Problem}


def _project(request: ApiRequest, project: str) -> Project:
    try:
        return find_project(request.auth, project)
    except BadInput:
        raise Http404 from None


def _contents(request: ApiRequest, snapshot_id: str) -> Contents:
    return open_snapshot(get_object_or_404(visible_snapshots(request.auth), id=snapshot_id).id)


@router.post("/projects", response=CHANGED)
def register(request: ApiRequest, body: ProjectIn) -> Project:
    return projects.register_project(request.auth, body.name, body.path or "", body.git_url or "")


@router.post("/projects/upload", response=CHANGED)
def upload_project(request: ApiRequest, name: Form[str], files: File[list[UploadedFile]]) -> Project:
    return projects.upload_project(request.auth, name, files)


@router.get("/projects", response=list[ProjectOut])
@paged
def list_projects(request: ApiRequest) -> QuerySet[Project]:
    return visible_projects(request.auth).select_related("snapshot")


@router.get("/projects/{project}", response=ProjectOut)
def get_project(request: ApiRequest, project: str) -> Project:
    return _project(request, project)


@router.delete("/projects/{project}", response={204: None, 422: Problem})
def delete_project(request: ApiRequest, project: str) -> Status[None]:
    projects.delete_project(request.auth, _project(request, project))
    return Status(204, None)


@router.post("/projects/{project}/refresh", response=CHANGED)
def refresh(request: ApiRequest, project: str) -> Project:
    return projects.refresh_project(request.auth, _project(request, project))


@router.post("/projects/{project}/files", response=CHANGED)
def replace_files(request: ApiRequest, project: str, files: File[list[UploadedFile]]) -> Project:
    return projects.replace_files(request.auth, _project(request, project), files)


@router.post("/projects/{project}/issues", response=CHANGED)
def attach_issues(request: ApiRequest, project: str, files: File[list[UploadedFile]]) -> Project:
    return projects.attach_issues(request.auth, _project(request, project), files)


@router.get("/snapshots/{slug:snapshot_id}/files", response=list[FileOut])
@paged
def snapshot_files(request: ApiRequest, snapshot_id: str) -> list[FileOut]:
    files = _contents(request, snapshot_id).manifest.files
    return [FileOut.model_construct(path=path, size=entry.size) for path, entry in files.items()]


@router.get("/snapshots/{slug:snapshot_id}/skipped", response=list[SkippedOut])
@paged
def skipped_files(request: ApiRequest, snapshot_id: str) -> list[SkippedOut]:
    skipped = _contents(request, snapshot_id).manifest.skipped
    return [SkippedOut.model_construct(path=path, reason=reason) for path, reason in skipped.items()]


@router.get("/snapshots/{slug:snapshot_id}/files/{path:path}", response={200: TextOut, 422: Problem})
def file_text(request: ApiRequest, snapshot_id: str, path: str) -> TextOut:
    contents = _contents(request, snapshot_id)
    return TextOut(path=contents.resolve(path), text=contents.text(path))


@router.get("/snapshots/{slug:snapshot_id}/search", response=Ranking)
def search_snapshot(request: ApiRequest, snapshot_id: str, query: str, limit: int = Query(10, ge=1, le=100)) -> Ranking:
    return search(_contents(request, snapshot_id).snapshot.id, query, limit)
