"""Projects on real folders, and the embedding model."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from django.conf import settings

from runs.models import Project
from runs.sources import embeddings
from runs.sources.capture.issues import store_issues
from runs.sources.search import rereading
from runs.sources.snapshots import take_snapshot


def write_files(folder, files):
    for name, content in files.items():
        path = Path(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return Path(folder)


def make_project(owner, files, name="demo", issues=None):
    """A folder project with its first snapshot. `project.path` may be edited; `issues` is a `gh` export's list."""
    folder = write_files(tempfile.mkdtemp(prefix="project-", dir=settings.HOME), files)
    project = Project.objects.create(owner=owner, name=name, path=str(folder))
    if issues:
        project.issues = store_issues(project.id, "issues.json", json.dumps(issues).encode())
        project.save()
    take_snapshot(project.id)
    return Project.objects.get(id=project.id)


def git(folder, *arguments):
    settings = ["-c", "user.name=Tester", "-c", "user.email=tester@example.org", "-c", "commit.gpgsign=false"]
    return subprocess.run(["git", *settings, *arguments], cwd=folder, check=True, capture_output=True, text=True).stdout


def commit(folder, message, files=()):
    """Writes files and commits everything, in a repository that is created if need be. Returns the commit's id."""
    write_files(folder, dict(files))
    git(folder, "init")
    git(folder, "add", "--all", "--force")
    git(folder, "commit", "--allow-empty", "-m", message)
    return git(folder, "rev-parse", "HEAD").strip()


@pytest.fixture(scope="session")
def embedding_model():
    """Downloads the model if it is not cached. A process of its own does so, since tests may reach no other host."""
    if not embeddings.is_downloaded():
        download = [sys.executable, "-c", "from runs.sources.embeddings import load_model; load_model()"]
        if subprocess.run(download).returncode:
            pytest.skip("The embedding model could not be downloaded.")
    embeddings.load_model()
    rereading._no_model_until = 0  # An earlier test may have searched before it was there.
