"""Adds, updates and deletes projects."""

from collections.abc import Sequence
from pathlib import Path

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.core.files.uploadedfile import UploadedFile
from django.db import IntegrityError, transaction

from runs.models import Project
from runs.models.access import may_change, require_admin, require_member
from runs.refusal import BadInput
from runs.service.upkeep.deletion import require_unused
from runs.sources.capture.git import check_url
from runs.sources.capture.issues import store_issues
from runs.sources.item_files import Upload, check_size
from runs.sources.projects import existing_folder
from runs.sources.snapshots import current_snapshot, take_snapshot

MAX_NAME = 100


def register_project(user: User, name: str, path: str = "", git_url: str = "") -> Project:
    require_admin(user)
    path, git_url = checked_source(path, git_url)
    return _add(Project(owner=user, name=name, path=path, git_url=git_url))


def upload_project(user: User, name: str, files: Sequence[UploadedFile]) -> Project:
    require_member(user)
    return _add(Project(owner=user, name=name), _read(files))


def checked_source(path: str, git_url: str) -> tuple[str, str]:
    if bool(path.strip()) == bool(git_url.strip()):
        raise BadInput("Give either a folder or a git URL.")
    if git_url.strip():
        return "", check_url(git_url)
    if not path.strip().startswith(("/", "~")):
        raise BadInput("Give the folder's full path on the server, such as /srv/code/shop.")
    return str(existing_folder(Path(path.strip()))), ""


def refresh_project(user: User, project: Project) -> Project:
    require_member(user)
    take_snapshot(project.id)
    return _reloaded(project)


def replace_files(user: User, project: Project, files: Sequence[UploadedFile]) -> Project:
    _require_owner(user, project)
    if project.kind != "upload":
        raise BadInput(f"{project.name} is read from {project.source}, so it takes no uploads.")
    take_snapshot(project.id, _read(files))
    return _reloaded(project)


def attach_issues(user: User, project: Project, files: Sequence[UploadedFile]) -> Project:
    """Adds to those already attached. An issue that is there already is replaced."""
    _require_owner(user, project)
    issues: dict[str, str] = {}
    for upload in _read(files):
        issues |= store_issues(project.id, upload.name, upload.data)
    with transaction.atomic():
        latest = Project.objects.select_for_update().get(id=project.id)
        Project.objects.filter(id=project.id).update(issues=latest.issues | issues)
    current_snapshot(project.id)
    return _reloaded(project)


def delete_project(user: User, project: Project) -> None:
    """Its runs keep their answers and quotes, but their citations no longer open."""
    _require_owner(user, project)
    require_unused(user, project)
    project.delete()


def _add(project: Project, uploads: Sequence[Upload] = ()) -> Project:
    project.name = project.name.strip()
    if not (0 < len(project.name) <= MAX_NAME and project.name.isprintable()):
        raise BadInput(f"A project's name is one line of 1 to {MAX_NAME} characters.")
    try:
        project.save(force_insert=True)
    except IntegrityError:
        raise BadInput(f"There is already a project named “{project.name}”.") from None
    try:
        take_snapshot(project.id, uploads)
    except BaseException:
        project.delete()
        raise
    return _reloaded(project)


def _read(files: Sequence[UploadedFile]) -> list[Upload]:
    if not files:
        raise BadInput("Choose at least one file.")
    check_size(sum(file.size or 0 for file in files))
    return [Upload(file.name or "", file.read()) for file in files]


def _reloaded(project: Project) -> Project:
    return Project.objects.select_related("snapshot").get(id=project.id)


def _require_owner(user: User, project: Project) -> None:
    if not may_change(user, project.owner_id):
        raise PermissionDenied("Only the person who added this project, or an admin, may change it.")
