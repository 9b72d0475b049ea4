"""Research answers and reports as a folder of Markdown: TOPIC/DATE-RUN/, with the answer and a file for each reader."""

import io
import os
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.utils.text import slugify

from runs.models import Run
from runs.models.access import visible_runs
from runs.refusal import BadInput
from runs.strategies.research.evidence import stored_readings
from runs.strategies.research.markdown import answer_markdown, report_markdown

NAME_BYTES = 60


def answered_runs(user: User) -> QuerySet[Run]:
    return visible_runs(user).filter(kind="research", output__isnull=False)


def report_files(runs: Iterable[Run]) -> Iterator[tuple[str, str]]:
    for run in runs:
        folder = f"{name_of(run.label)}/{run.created_at:%Y-%m-%d}-{run.id}"
        yield f"{folder}/answer.md", answer_markdown(run)
        for number, reading in enumerate(stored_readings(run), 1):
            yield f"{folder}/{number}-{name_of(reading.title)}.md", report_markdown(run, reading)


def zipped_reports(runs: Iterable[Run]) -> bytes:
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in report_files(runs):
            archive.writestr(f"reports/{name}", text)
    return data.getvalue()


def check_folder(folder: Path) -> None:
    """Called before a launch, so that nothing is spent on reports that cannot be saved."""
    nearest = next(path for path in (folder.absolute(), *folder.absolute().parents) if os.path.lexists(path))
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise BadInput(f"Cannot write to the folder {folder}.")


def write_reports(runs: Iterable[Run], folder: Path) -> int:
    """Returns how many files were written."""
    count = 0
    try:
        for name, text in report_files(runs):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text, "utf-8")
            count += 1
    except OSError as error:
        raise BadInput(f"Cannot write to the folder {folder}: {error.strerror}.") from None
    return count


def name_of(title: str) -> str:
    return slugify(title, allow_unicode=True).encode()[:NAME_BYTES].decode(errors="ignore").strip("-") or "untitled"
