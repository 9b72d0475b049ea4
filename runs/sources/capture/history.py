"""Git history as documents. A file that a snapshot would leave out is left out of every commit too."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import orjson

from runs.refusal import BadInput
from runs.sources.capture.git import MAX_COMMITS, git
from runs.sources.capture.intake import SECRET, Intake
from runs.sources.capture.secrets import holds_private_key, is_secret_path, without_secrets
from runs.sources.manifest import Commit, Manifest

DIFFED_COMMITS = 300
MAX_DIFFED_FILES = 40
MAX_DIFF_LINES = 400
MAX_LISTED_FILES = 200
MAX_MESSAGE = 10_000
MAX_OUTPUT_BYTES = 30 * 2**20
_LOG = (
    *("log", "--no-renames", "--relative", "--no-color", "--no-notes", "--no-show-signature", "--no-ext-diff"),
    *("--no-textconv", "--encoding=UTF-8", "--root"),
)
_VERSIONS = re.compile(r"^index (\w+)\.\.(\w+)", re.MULTILINE)
_RENAME = re.compile(r":\d+ \d+ (\w+) (\w+) R\d+\0([^\0]*)\0([^\0]*)")
_EMPTY_FILE = {hashlib.new(kind, b"blob 0\0").hexdigest() for kind in ("sha1", "sha256")}
Versions = tuple[str, str]  # Git's ids of a file before and after a commit.


@dataclass
class _Logged:
    sha: str
    date: str
    author: str
    message: str
    changes: dict[str, Versions] = field(default_factory=dict)


def read_history(root: Path, intake: Intake) -> None:
    manifest, previous = intake.manifest, intake.previous
    manifest.skipped.pop(".git/", None)
    try:
        with git(root, "rev-list", "--max-count=1", "--ignore-missing", "HEAD", "--") as output:
            manifest.commit = output.read().decode().strip()
        if _deciding(manifest) == _deciding(previous):
            manifest.history, manifest.commit_count = previous.history, previous.commit_count
        elif manifest.commit:
            commits = list(_commits(root, intake))
            manifest.history, manifest.commit_count = (
                intake.blobs.add(orjson.dumps(commits, default=list)),
                len(commits),
            )
    except BadInput as refusal:
        intake.skip(".git/", f"the history could not be read ({refusal.detail.rstrip('.')})")


def _deciding(manifest: Manifest) -> object:
    """What the stored history depends on."""
    rules = {path: entry for path, entry in manifest.files.items() if path.endswith(".gitignore")}
    return manifest.commit, manifest.skipped, rules


def _commits(root: Path, intake: Intake) -> Iterator[Commit]:
    logged = _log(root, intake.manifest.commit, within=bool(intake.ignores.root))
    is_shown = cache(lambda path: not intake.objection(path) and intake.manifest.skipped.get(path) != SECRET)
    # A secret keeps its id when it is renamed or copied, so its diff is withheld under any name.
    secret = {
        version
        for commit in logged
        for path, versions in commit.changes.items()
        if is_secret_path(path)
        for version in versions
        if version.strip("0") and version not in _EMPTY_FILE
    }
    secret |= _renamed_and_edited(root, [commit.sha for commit in logged if any(map(is_secret_path, commit.changes))])
    diffs = _diffs(root, [commit.sha for commit in logged[:DIFFED_COMMITS] if len(commit.changes) <= MAX_DIFFED_FILES])
    secret |= _private_keys(root, {version for diff in diffs.values() for versions in diff for version in versions})
    tainted = {path for commit in logged for path, ids in commit.changes.items() if not secret.isdisjoint(ids)}
    for commit in logged:
        paths = [path for path in commit.changes if is_shown(path) and path not in tainted]
        message = without_secrets(commit.message.strip())[:MAX_MESSAGE]
        lines = [f"commit {commit.sha}", f"Author: {commit.author}", f"Date: {commit.date}", "", message]
        for path in paths[:MAX_LISTED_FILES]:
            lines += ["", f"--- {path}", *_clipped(diffs.get(commit.sha, {}).get(commit.changes[path], ""))]
        if unlisted := len(commit.changes) - len(paths[:MAX_LISTED_FILES]):
            lines += ["", f"[Changed files not shown: {unlisted:,}]"]
        digest = intake.blobs.add("\n".join([*lines, ""]).replace("\r\n", "\n").replace("\0", "").encode())
        yield Commit(commit.sha, commit.date, commit.author, message, paths, digest)


def _log(root: Path, head: str, within: bool) -> list[_Logged]:
    options = ("--raw", "--no-abbrev", "-z", f"--max-count={MAX_COMMITS}", "--format=%H%x00%as%x00%an%x00%B")
    with git(root, *_LOG, *options, head, "--", *(["."] if within else [])) as output:
        fields = iter(output.read(MAX_OUTPUT_BYTES).decode(errors="replace").split("\0")[:-1])
    logged: list[_Logged] = []
    for first in map(str.strip, fields):
        if first.startswith(":"):
            _, _, before, after, _ = first.split()
            logged[-1].changes[next(fields, "")] = (before, after)
        elif first:
            logged.append(_Logged(first, next(fields, ""), next(fields, ""), next(fields, "")))
    return logged


def _diffs(root: Path, shas: list[str]) -> dict[str, dict[Versions, str]]:
    if not shas:
        return {}
    options = ("--patch", "--unified=3", "--full-index", "--no-walk", "--stdin", "--format=%x00%x00commit %H")
    with git(root, *_LOG, *options, stdin="\n".join(shas)) as output:
        text = "\n" + output.read(MAX_OUTPUT_BYTES).decode(errors="replace")
    diffs: dict[str, dict[Versions, str]] = {}
    for patch in text.split("\n\0\0commit ")[1:]:
        sha, *sections = patch.split("\ndiff --git ")
        for section in sections:
            header, mark, hunks = section.partition("\n@@")
            if mark and (versions := _VERSIONS.search(header)):
                diffs.setdefault(sha.strip(), {})[versions[1], versions[2]] = "@@" + hunks
    return diffs


def _renamed_and_edited(root: Path, shas: list[str]) -> set[str]:
    """Both ids of each secret that one of these commits moved, since an edit on the way changes the id."""
    if not shas:
        return set()
    options = ("--find-renames", "--diff-filter=R", "--raw", "--no-abbrev", "-z", "--no-walk", "--stdin", "--format=")
    with git(root, *_LOG, *options, stdin="\n".join(shas)) as output:
        renames = _RENAME.findall(output.read(MAX_OUTPUT_BYTES).decode(errors="replace"))
    ids = {version for rename in renames if any(map(is_secret_path, rename[2:])) for version in rename[:2]}
    return ids - _EMPTY_FILE


def _private_keys(root: Path, versions: Iterable[str]) -> set[str]:
    """Whole files are screened, since a diff may show the middle of a key and not its header."""
    found = set()
    with git(root, "cat-file", "--batch", stdin="".join(version + "\n" for version in versions)) as output:
        while header := output.readline().split():
            if header[-1].isdigit() and holds_private_key(output.read(int(header[-1]) + 1)):
                found.add(header[0].decode())
    return found


def _clipped(diff: str) -> list[str]:
    lines = without_secrets(diff).rstrip("\n").split("\n") if diff else []
    return lines if len(lines) <= MAX_DIFF_LINES else [*lines[:MAX_DIFF_LINES], "[The rest of this diff is not shown]"]
