"""Finds projects."""

import itertools
from pathlib import Path

from django.contrib.auth.models import User

from runs.models import Project
from runs.models.access import require_admin, visible_projects
from runs.refusal import BadInput


def find_project(user: User, name: str) -> Project:
    """By name or id."""
    projects = visible_projects(user).select_related("snapshot")
    if name.isprintable() and (project := projects.filter(name=name).first() or projects.filter(id=name).first()):
        return project
    raise BadInput(f"There is no project named “{name[:100]}”. Add one on the Projects page.")


def folder_project(user: User, path: Path) -> Project:
    """The project of a local folder, registered under the folder's name if it is new."""
    require_admin(user)
    folder = existing_folder(path)
    if project := Project.objects.filter(path=str(folder)).first():
        return project
    stem = folder.name[:90] or "root"
    names = (f"{stem}-{number}" if number > 1 else stem for number in itertools.count(1))
    tries = (Project.objects.get_or_create(name=name, defaults={"owner": user, "path": str(folder)}) for name in names)
    return next(project for project, _ in tries if project.path == str(folder))


def existing_folder(path: Path) -> Path:
    try:
        folder = path.expanduser().resolve()
        if folder.is_dir() and str(folder).isprintable():
            return folder
    except (OSError, ValueError, RuntimeError):
        pass
    raise BadInput(f"{path} is not a folder that Swarmweb can read.")
