"""The read-only tools of an agent that has a project. Each reads one snapshot, never the disk."""

from collections import Counter
from collections.abc import Iterable
from functools import partial
from itertools import islice
from posixpath import commonpath
from typing import Any

from pydantic import BaseModel, Field

from runs.agents.tools import MAX_RESULT_BYTES, Tool, reading_tool
from runs.engine.context import Context
from runs.refusal import BadInput
from runs.sources import browsing
from runs.sources.contents import Contents, open_snapshot
from runs.sources.outline import definitions, is_prose
from runs.sources.search import search
from runs.sources.snapshots import searchable_snapshot

PASSAGES = 6
MAX_HITS = 80
MAX_PATHS = 200
MAX_COMMITS = 30
MAX_LINES = 300
LINE_CHARACTERS = 2000
HIT_CHARACTERS = 200
GLOB = "Such as *.py, src/**/test_*.ts or a folder. issue:* means the issues and pull requests."


async def project_snapshot(ctx: Context, project_id: str) -> str:
    """The id of the snapshot that this run reads, taken now and the same on every replay."""
    return await ctx.step("snapshot", lambda: searchable_snapshot(project_id).id, request={"project": project_id})


class Search(BaseModel):
    query: str = Field(min_length=1, description="A question, keywords, identifiers or a traceback.")


class Grep(BaseModel):
    pattern: str = Field(min_length=1, max_length=1000, description="RE2. Case matters only if it has a capital.")
    glob: str | None = Field(None, max_length=300, description=GLOB)


class ListFiles(BaseModel):
    glob: str | None = Field(None, max_length=300, description=GLOB)


class ReadFile(BaseModel):
    path: str = Field(description="A file's path, or commit:SHA, or issue:NUMBER.")
    start_line: int | None = None
    end_line: int | None = None


class Outline(BaseModel):
    path: str


class GitLog(BaseModel):
    query: str | None = Field(None, description="Words from the message, the author or the changed paths.")
    path: str | None = Field(None, description="Only commits that changed this file or folder.")


def _search(contents: Contents, asked: Search) -> str:
    ranking = search(contents.snapshot.id, asked.query, PASSAGES, semantic=False)
    shown = [
        f"{found.path}:{found.start_line}-{found.end_line}\n"
        + "\n".join(_numbered(enumerate(found.text.split("\n"), found.start_line), MAX_RESULT_BYTES // (PASSAGES + 1)))
        for found in ranking.passages
    ]
    others = [path for path in ranking.files if all(found.path != path for found in ranking.passages)][:10]
    return "\n\n".join(shown + ([f"Also relevant: {', '.join(others)}"] if others else [])) or "Nothing matches."


def _grep(contents: Contents, asked: Grep) -> str:
    hits = list(islice(browsing.grep(contents, asked.pattern, asked.glob or ""), MAX_HITS + 1))
    shown = [f"{hit.path}:{hit.line}: {_clipped(hit.text.strip(), HIT_CHARACTERS)}" for hit in hits[:MAX_HITS]]
    more = ["[There are more. Narrow the pattern or the glob.]"] if len(hits) > MAX_HITS else []
    return "\n".join(shown + more) or "Nothing matches."


def _list_files(contents: Contents, asked: ListFiles) -> str:
    paths = browsing.matching_paths(contents, asked.glob or "")
    if len(paths) <= MAX_PATHS:
        return "\n".join(paths) or "No file matches."
    depth = len(shared := commonpath([paths[0], paths[-1]])) + bool(shared)
    groups = Counter(path[: path.find("/", depth) + 1] or path for path in paths)
    rows = [f"{name} ({count:,} files)" if name.endswith("/") else name for name, count in groups.items()]
    return "\n".join([f"{len(paths):,} files match. Give a narrower glob to see them all.", *rows[:MAX_PATHS]])


def _read_file(contents: Contents, asked: ReadFile) -> str:
    path = contents.resolve(asked.path)
    if not (lines := contents.lines(path)):
        return f"{path} is empty."
    first = max(asked.start_line or 1, 1)
    last = min(asked.end_line if asked.end_line and asked.end_line > 0 else len(lines), len(lines))
    if first > last:
        raise BadInput(f"{path} has lines 1 to {len(lines)}, and start_line must not be past end_line.")
    room = MAX_RESULT_BYTES - 1000
    # A document's paragraph is one line, and a reader has no other way to see its end.
    width = room if is_prose(path) else LINE_CHARACTERS
    shown = _numbered(enumerate(lines[first - 1 : last][:MAX_LINES], first), room, width)
    end = first + len(shown) - 1
    more = [f"[Continue with start_line={end + 1}.]"] if end < last else []
    return "\n".join([f"{path}:{first}-{end} of {len(lines)} lines", *shown, *more])


def _outline(contents: Contents, asked: Outline) -> str:
    path = contents.resolve(asked.path)
    lines = contents.lines(path)
    found = definitions(path, contents.text(path))
    shown = [f"{line}\t{_clipped(lines[line - 1], HIT_CHARACTERS)}" for line, _ in found]
    return "\n".join([f"{path}, {len(lines)} lines", *(shown or ["It has no definitions or headings."])])


def _git_log(contents: Contents, asked: GitLog) -> str:
    if not contents.commits:
        return "This project has no git history."
    names = browsing.find_commits(contents, asked.query or "", asked.path or "")
    shown = []
    for name in names[:MAX_COMMITS]:
        commit = contents.commits[name]
        subject = _clipped(commit.message.partition("\n")[0], HIT_CHARACTERS)
        paths = _clipped(", ".join(commit.paths), HIT_CHARACTERS)
        shown.append(f"{name} {commit.date} {commit.author}: {subject}\n  {paths}")
    more = [f"[{len(names) - MAX_COMMITS:,} more match.]"] if len(names) > MAX_COMMITS else []
    return "\n".join(shown + more) or "No commit matches."


def _numbered(lines: Iterable[tuple[int, str]], room: int, width: int = LINE_CHARACTERS) -> list[str]:
    """Whole lines, as many as fit in so many bytes, and at least one."""
    shown: list[str] = []
    for number, line in lines:
        row = f"{number}\t{_clipped(line, width)}"
        room -= len(row.encode()) + 1
        if room < 0 and shown:
            break
        shown.append(row)
    return shown


def _clipped(text: str, most: int) -> str:
    return text if len(text) <= most else text[:most] + " […]"


_TOOLS: dict[str, tuple[type[BaseModel], Any, str]] = {
    "search": (Search, _search, "Find the passages of files and issues that best match a query. Start here."),
    "grep": (Grep, _grep, "Find the lines that match a regular expression."),
    "list_files": (ListFiles, _list_files, "List the project's files."),
    "read_file": (ReadFile, _read_file, f"Read up to {MAX_LINES} numbered lines of a file, a commit or an issue."),
    "outline": (Outline, _outline, "List a file's definitions or headings, with their line numbers."),
    "git_log": (GitLog, _git_log, "Find commits. To see or cite one, open commit:SHA with read_file."),
}
TOOL_NAMES = tuple(_TOOLS)


def use_tool(snapshot_id: str, name: str, arguments: BaseModel) -> str:
    return _TOOLS[name][1](open_snapshot(snapshot_id), arguments)


def project_tools(snapshot_id: str) -> tuple[Tool, ...]:
    """Nothing is opened until a tool is called, so a quote may pass any id."""
    return tuple(
        reading_tool(name, description, arguments, partial(use_tool, snapshot_id, name))
        for name, (arguments, _, description) in _TOOLS.items()
    )
