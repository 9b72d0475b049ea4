"""Reads uploaded zips and documents. Nothing is ever unpacked to disk."""

from collections.abc import Iterator, Sequence
from itertools import accumulate
from posixpath import basename

from runs.refusal import BadInput
from runs.sources.archives import Archive
from runs.sources.capture.intake import LINK, MADE_BY_A_TOOL, MAX_DEPTH, MAX_PROJECT_BYTES, VENV_MARK, Intake
from runs.sources.item_files import Upload


def read_uploads(uploads: Sequence[Upload], intake: Intake) -> None:
    archives = [Archive(upload.name, upload.data) for upload in uploads if _is_zip(upload)]
    if sum(archive.unpacked_bytes for archive in archives) > MAX_PROJECT_BYTES:
        raise BadInput(f"Together the zips unpack to more than {MAX_PROJECT_BYTES // 2**20} MB.")

    def files() -> Iterator[tuple[str, bytes]]:
        yield from ((upload.name, upload.data) for upload in uploads if not _is_zip(upload))
        for archive in archives:
            yield from archive

    venvs = set()
    for path, data in files():
        if path.endswith(f"/{VENV_MARK}"):
            venvs.add(path.removesuffix(VENV_MARK))
        elif basename(path) == ".gitignore":
            intake.ignores.add(path.removesuffix(".gitignore"), data)
    seen = set()
    for path, data in files():
        if path in seen:
            raise BadInput(f"The upload holds two files named {path}. Rename one, or put them in different folders.")
        seen.add(path)
        if venv := next((folder for folder in _folders_of(path) if folder in venvs), None):
            intake.skip(venv, MADE_BY_A_TOOL)
        elif intake.admits(path):
            intake.add(path, data)
    for archive in archives:
        for path in filter(intake.admits, archive.links):
            intake.skip(path, LINK)
    if not intake.manifest.files:
        reasons = "; ".join(f"{path}: {reason}" for path, reason in list(intake.manifest.skipped.items())[:5])
        raise BadInput("The upload holds no text to read" + (f" ({reasons})." if reasons else "."))


def _folders_of(path: str) -> Iterator[str]:
    return accumulate(f"{name}/" for name in path.split("/")[:-1][:MAX_DEPTH])


def _is_zip(upload: Upload) -> bool:
    return upload.name.lower().endswith(".zip")
