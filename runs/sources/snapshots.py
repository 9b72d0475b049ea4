"""Takes snapshots. One that holds the same as an earlier one is that one."""

import threading
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from django.utils import timezone

from runs.models import Project, Snapshot
from runs.refusal import BadInput
from runs.sources.blobs import BlobWriter, digest_of
from runs.sources.capture.folders import read_folder
from runs.sources.capture.intake import Intake
from runs.sources.contents import open_snapshot
from runs.sources.manifest import Manifest

_one_at_a_time: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)


def take_snapshot(project_id: str) -> Snapshot:
    with _one_at_a_time[project_id]:
        if not (project := Project.objects.filter(id=project_id).first()):
            raise BadInput("The project was deleted.")
        previous = latest_manifest(project)
        intake = Intake(previous)
        read_folder(Path(project.path), intake)
        intake.blobs.flush()
        return save_snapshot(project, intake.manifest)


def latest_manifest(project: Project) -> Manifest:
    return open_snapshot(project.snapshot_id).manifest if project.snapshot_id else Manifest()


def save_snapshot(project: Project, manifest: Manifest) -> Snapshot:
    manifest = replace(manifest, issues=project.issues)
    blobs = BlobWriter()
    digest = blobs.add(manifest.encode())
    blobs.flush()
    snapshot, _ = Snapshot.objects.get_or_create(
        id=digest_of(f"{project.id} {digest}".encode())[:16],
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
    project.snapshot, project.checked_at, project.problem = snapshot, timezone.now(), ""
    project.save(update_fields=["snapshot", "checked_at", "problem"])
    return snapshot
