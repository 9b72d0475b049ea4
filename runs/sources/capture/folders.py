"""Reads a folder. Every name is opened relative to its parent and never through a link, so nothing leads outside."""

import os
import stat
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from django.conf import settings

from runs.refusal import BadInput
from runs.sources.capture.ignores import Ignores
from runs.sources.capture.intake import LINK, MADE_BY_A_TOOL, VENV_MARK, Intake, Unreachable, size_limit


def read_folder(root: Path, intake: Intake) -> None:
    home = Path(settings.HOME).stat()

    def walk(descriptor: int, folder: str) -> None:
        entries = sorted(os.scandir(descriptor), key=lambda entry: entry.name)
        if any(entry.name == ".gitignore" and entry.is_file(follow_symlinks=False) for entry in entries):
            intake.ignores.add(folder, _read(descriptor, ".gitignore"))
        for entry in entries:
            is_folder = entry.is_dir(follow_symlinks=False)
            path = folder + entry.name + ("/" if is_folder else "")
            if not intake.admits(path):
                continue
            try:
                if entry.is_symlink():
                    intake.skip(path, LINK)
                elif entry.is_file():
                    intake.add(path, _read(descriptor, entry.name))
                elif not is_folder:
                    intake.skip(path, "not a regular file")
                elif os.path.samestat(entry.stat(), home):
                    intake.skip(path, "Swarmweb's own data")
                else:
                    with _opened(entry.name, descriptor) as inner:
                        if os.access(VENV_MARK, os.F_OK, dir_fd=inner):
                            intake.skip(path, MADE_BY_A_TOOL)
                        else:
                            walk(inner, path)
            except OSError as error:
                intake.skip(path, f"unreadable ({error.strerror})")

    try:
        with _opened(str(root)) as descriptor:
            if os.path.samestat(os.fstat(descriptor), home):
                raise BadInput(f"{root} is Swarmweb's own data folder.")
            walk(descriptor, "")
    except OSError as error:
        raise Unreachable(f"Cannot read the folder {root}: {error.strerror}.") from None


def read_one(root: Path, path: str) -> bytes:
    *folders, name = path.split("/")
    with ExitStack() as stack:
        descriptor = stack.enter_context(_opened(str(root)))
        for folder in folders:
            descriptor = stack.enter_context(_opened(folder, descriptor))
        return _read(descriptor, name)


def inherited_ignores(root: Path) -> Ignores | None:
    """The rules of the repository that a folder is part of, if it is part of one.

    Whoever names an ignored folder wants it read, so such a folder counts as outside the repository.
    """
    if not (repository := next((up for up in (root, *root.parents) if os.path.lexists(up / ".git")), None)):
        return None
    ignores, folder = Ignores(), ""
    ignores.add("", _rules(repository, ".git/info/exclude"))
    for name in root.relative_to(repository).parts:
        ignores.add(folder, _rules(repository, folder + ".gitignore"))
        folder += name + "/"
        if ignores.match(folder):
            return None
    ignores.root = folder
    return ignores


def _rules(repository: Path, path: str) -> bytes:
    try:
        return read_one(repository, path)
    except OSError:
        return b""


@contextmanager
def _opened(name: str, parent: int | None = None) -> Iterator[int]:
    descriptor = os.open(name, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=parent)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def _read(parent: int, name: str) -> bytes:
    """Stops one byte past the limit, which is enough to tell that a file is too large."""
    with _opened(name, parent) as descriptor, open(descriptor, "rb", closefd=False) as file:
        status = os.fstat(descriptor)
        return file.read(min(status.st_size, size_limit(name)) + 1) if stat.S_ISREG(status.st_mode) else b""
