"""Whether an answer meets a label."""

import posixpath
from typing import Any


def same(label: Any, answer: Any) -> bool:
    """Text is compared without case or outer spaces, and lists without order."""
    return label == answer or _plain(label) == _plain(answer)


def has_right_file(label: list[str], files: Any, first: int) -> bool:
    """A label may be written as a shell or Windows gives it: ./app/retry.py, or app\\retry.py."""
    right = {*label, *(posixpath.normpath(path.replace("\\", "/")) for path in label)}
    return isinstance(files, list) and any(path in right for path in files[:first])


def mentions_all(phrases: list[str], text: Any) -> bool:
    return all(_plain(phrase) in _plain(text or "") for phrase in phrases)


def _plain(value: Any) -> Any:
    if isinstance(value, str):
        return " ".join(value.casefold().split())
    if isinstance(value, list):
        return sorted(map(_plain, value), key=repr)
    return {name: _plain(part) for name, part in value.items()} if isinstance(value, dict) else value
