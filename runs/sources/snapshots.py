"""Takes snapshots. One that holds the same as an earlier one is that one."""

import threading
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from django.utils import timezone

from runs.models import Project, Snapshot
from runs.refusal import BadInput
from runs.sources.blobs import BlobWriter
from runs.sources.capture.folders import inherited_ignores, read_folder
from runs.sources.capture.git import cloned, remote_head
from runs.sources.capture.history import read_history
from runs.sources.capture.intake import Intake, Unreachable
from runs.sources.capture.uploads import read_uploads
from runs.sources.contents import open_snapshot
from runs.sources.item_files import Upload
from runs.sources.manifest import Manifest

_one_at_a_time: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)


def take_snapshot(project_id: str, uploads: Sequence[Upload] = ()) -> Snapshot:
    """Reads the project's source now. Uploads replace the files of an uploaded project."""
    with _one_at_a_time[project_id]:
        if not (project := Project.objects.filter(id=project_id).first()):
            raise BadInput("The project was deleted.")
        try:
            return _save(project, _read(project, uploads))
        except BadInput as refusal:
            if project.kind != "upload":
                Project.objects.filter(id=project_id).update(problem=refusal.detail)
            raise


def current_snapshot(project_id: str) -> Snapshot:
    """A new snapshot, or the last one if the source is out of reach, as a folder is for a worker on another host."""
    try:
        return take_snapshot(project_id)
    except Unreachable:
        if not (project := Project.objects.filter(id=project_id).first()) or not project.snapshot_id:
            raise
        return _save(project, _latest(project), project.problem)


def searchable_snapshot(project_id: str) -> Snapshot:
    from runs.sources.search.stored import open_index

    snapshot = current_snapshot(project_id)
    open_index(snapshot.id)
    return snapshot


def _read(project: Project, uploads: Sequence[Upload]) -> Manifest:
    intake = Intake(project.id, _latest(project))
    if project.path:
        _read_checkout(Path(project.path), intake)
    elif project.git_url:
        if (head := remote_head(project.git_url)) and head == intake.previous.commit:
            return intake.previous
        with cloned(project.git_url) as folder:
            _read_checkout(folder, intake)
    elif uploads:
        read_uploads(uploads, intake)
    elif project.snapshot_id:
        return intake.previous
    else:
        raise BadInput(f"{project.name} has no files yet. Upload some on its page.")
    intake.blobs.flush()
    return intake.manifest


def _read_checkout(folder: Path, intake: Intake) -> None:
    inherited = inherited_ignores(folder)
    intake.ignores = inherited or intake.ignores
    read_folder(folder, intake)
    if inherited:
        read_history(folder, intake)


def _latest(project: Project) -> Manifest:
    return open_snapshot(project.snapshot_id).manifest if project.snapshot_id else Manifest()


def _save(project: Project, manifest: Manifest, problem: str = "") -> Snapshot:
    manifest = replace(manifest, issues=project.issues)
    blobs = BlobWriter(project.id)
    digest = blobs.add(manifest.encode())
    blobs.flush()
    snapshot, _ = Snapshot.objects.get_or_create(
        id=digest[:16],
        defaults={
            "project": project,
            "manifest": digest,
            "commit": manifest.commit,
            "size": sum(entry.size for entry in manifest.files.values()),
            "file_count": len(manifest.files),
            "skipped_count": len(manifest.skipped),
            "commit_count": manifest.commit_count,
            "issue_count": len(manifest.issues),
        },
    )
    checked_at = project.checked_at if problem else timezone.now()
    Project.objects.filter(id=project.id).update(snapshot=snapshot, checked_at=checked_at, problem=problem)
    return snapshot
