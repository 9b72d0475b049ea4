"""Lists and greps a snapshot's documents, and searches its history."""

import os
import re
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import islice
from posixpath import normpath
from typing import Any, NamedTuple

from runs.refusal import BadInput
from runs.sources.contents import Contents
from runs.sources.globs import expand_braces, glob_pattern
from runs.sources.manifest import ISSUE
from runs.sources.patterns import compile_pattern

FILES_A_SHARE = 100
SHARES_READ_AHEAD = 8


class Hit(NamedTuple):
    path: str
    line: int
    text: str


def matching_paths(contents: Contents, glob: str) -> list[str]:
    """As in .gitignore, a glob with no slash matches at any depth, and a folder matches all that it holds."""
    glob = normpath(glob.strip()).lstrip("/")
    if glob in ("", "."):
        return contents.paths
    paths = contents.issues if glob.startswith(ISSUE) else contents.paths
    # The second form is for names that hold brackets, such as [id].tsx.
    globs = {form for one in expand_braces(glob) for form in (one, one.replace("[", r"\["))}
    matcher = _compiled(f"^(?:{'|'.join(map(glob_pattern, globs))})(?:/|$)")
    return [paths[line - 1] for line, _ in _matching_lines(matcher, "\n".join(paths).encode())]


def grep(contents: Contents, pattern: str, glob: str = "") -> Iterator[Hit]:
    """Case matters only if the pattern holds a capital letter."""
    from runs.sources.search.literals import candidates
    from runs.sources.search.stored import open_index

    matcher = _compiled(pattern, ignore_case=not any(map(str.isupper, re.sub(r"\\.", "", pattern))))
    wanted = set(matching_paths(contents, glob))
    numbers = candidates(open_index(contents.snapshot.id).fingerprints, pattern).tolist()
    paths = [path for path in map(contents.documents.__getitem__, numbers) if path in wanted]
    for path, text in _files_with_a_match(matcher, zip(paths, contents.read_all(paths), strict=True)):
        for line, found in _matching_lines(matcher, text):
            yield Hit(path, line, found.decode())


def find_commits(contents: Contents, query: str = "", path: str = "") -> list[str]:
    """Commits that touched a path, newest first; with a query, those that hold the most of its words come first."""
    path = normpath(path.strip()).strip("/")
    words = query.casefold().split()[:20]
    scores = {}
    for name, commit in contents.commits.items():
        if path == "." or any(changed == path or changed.startswith(path + "/") for changed in commit.paths):
            text = " ".join([commit.sha, commit.author, commit.message, *commit.paths]).casefold() if words else ""
            scores[name] = sum(word in text for word in words)
    return sorted((name for name in scores if scores[name] or not words), key=lambda name: -scores[name])


def _compiled(pattern: str, ignore_case: bool = False) -> Any:
    try:
        return compile_pattern(pattern, ignore_case, by_line=True)
    except ValueError as error:
        raise BadInput(f"{error}. Patterns are RE2: no look-around and no back-references.") from None


def _files_with_a_match(matcher: Any, files: Iterator[tuple[str, bytes]]) -> Iterator[tuple[str, bytes]]:
    """RE2 releases the interpreter's lock, so threads share the scan. A caller who stops early stops the reading."""
    scans: deque[Future[list[tuple[str, bytes]]]] = deque()
    with ThreadPoolExecutor(os.cpu_count()) as threads:
        while share := list(islice(files, FILES_A_SHARE)):
            scans.append(threads.submit(lambda some: [file for file in some if matcher.search(file[1])], share))
            if len(scans) > SHARES_READ_AHEAD:
                yield from scans.popleft().result()
        for scan in scans:
            yield from scan.result()


def _matching_lines(matcher: Any, text: bytes) -> Iterator[tuple[int, bytes]]:
    line, position = 1, 0
    while position < len(text) and (match := matcher.search(text, position)):
        start = text.rfind(b"\n", 0, match.start()) + 1
        if start == len(text):
            return
        end = text.find(b"\n", start)
        end = len(text) if end < 0 else end
        line += text.count(b"\n", position, start)
        yield line, text[start:end]
        line, position = line + 1, end + 1
