"""Datasets from uploads, from paths and from pasted text."""

from collections.abc import Sequence
from pathlib import Path

from django.contrib.auth.models import User
from django.core.files.uploadedfile import UploadedFile

from runs.models import Dataset
from runs.refusal import BadInput
from runs.sources.datasets import import_dataset
from runs.sources.item_files import PASTED, Upload, check_size


def import_files(user: User, files: Sequence[UploadedFile]) -> Dataset:
    check_size(sum(file.size or 0 for file in files))
    return import_dataset(user, [Upload(file.name or "", file.read()) for file in files])


def import_paths(user: User, paths: Sequence[Path]) -> Dataset:
    try:
        check_size(sum(path.stat().st_size for path in paths))
        return import_dataset(user, [Upload(path.name, path.read_bytes()) for path in paths])
    except OSError as error:
        raise BadInput(f"Cannot read {error.filename}: {error.strerror}.") from None


def import_lines(user: User, text: str) -> Dataset:
    return import_dataset(user, [Upload(PASTED, text.encode())])
