"""Times the snapshot and index of a large project, and each read-only tool on it.

The project is made of the folders' source files, taken in turn and again if there are too few. Each copy differs by a
last line, so that none is stored for free.
"""

import itertools
import os
import random
import re
import tempfile
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import Row, p95, peak_megabytes, start_django, timed

FILES, CALLS = 20_000, 60
SUFFIXES = (".py", ".js", ".ts", ".go", ".rs", ".c", ".h", ".java", ".md", ".rst", ".html")


def make_project(folders: list[Path], count: int, root: Path) -> None:
    sources = [
        (folder, path)
        for folder in folders
        for path in sorted(folder.rglob("*"))
        if path.suffix in SUFFIXES and path.is_file()
    ]
    for number, (folder, path) in zip(range(count), itertools.cycle(sources), strict=False):
        target = root / f"{folder.name}-{number // len(sources)}" / path.relative_to(folder)
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(path.read_bytes() + b"\n# copy_%d\n" % number)


def calls(path: str, text: str, pick: random.Random) -> Iterator[tuple[str, dict]]:
    """What a reader might ask, drawn from one file."""
    name, other = pick.choices(re.findall(r"[A-Za-z_]{6,}", text) or ["missing_name"], k=2)
    yield "search", {"query": f"How does {name} use {other} in {Path(path).stem}?"}
    yield "grep", {"pattern": pick.choice([name, rf"def\s+{name}\(", f"{name}|{other}", rf"{name}.*\b{other}\d"])}
    yield "list_files", {"glob": pick.choice(["", "*.py", f"**/{Path(path).name}", str(Path(path).parent)])}
    yield "read_file", {"path": path}
    yield "outline", {"path": path}
    yield "git_log", pick.choice([{"path": path}, {"query": name}])


def rows(options: Namespace) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        start_django(Path(folder, "home"))
        make_project(options.code, FILES, Path(folder, "project"))
        yield from _measure(Path(folder, "project"))


def _measure(root: Path) -> Iterator[Row]:
    from runs.agents.project_tools import Grep, project_tools, use_tool
    from runs.sources.contents import open_snapshot
    from runs.sources.projects import folder_project
    from runs.sources.snapshots import searchable_snapshot
    from swarmweb.accounts.people import first_admin
    from tests.support.projects import commit

    commit(root, "Add everything")
    project = folder_project(first_admin(), root)
    first, again = (timed(searchable_snapshot, project.id) for _ in range(2))
    project.refresh_from_db()
    contents, pick = open_snapshot(project.snapshot_id), random.Random(0)
    work = f"Snapshot and index of {FILES:,} files ({contents.snapshot.size / 2**20:.0f} MB)"
    yield Row(
        work, "60 s", f"{first:.0f} s in {peak_megabytes(os.getpid())} MB; {again:.1f} s if unchanged", first <= 60
    )

    tools = {tool.name: tool for tool in project_tools("")}
    times: dict[str, list[float]] = {name: [] for name in tools}
    for path in pick.choices(contents.paths, k=CALLS):
        for name, arguments in calls(path, contents.text(path), pick):
            times[name].append(timed(use_tool, project.snapshot_id, name, tools[name].arguments(**arguments)))
    measured = ", ".join(f"`{name}` {1000 * p95(seconds):.0f} ms" for name, seconds in times.items())
    yield Row("Each tool call on it", "p95 under 200 ms", measured, max(map(p95, times.values())) < 0.2)

    # No trigram rules out a file, and no match ends the search early.
    whole = timed(use_tool, project.snapshot_id, "grep", Grep(pattern=r"\d{40}q"))
    yield Row("A `grep` that must read every file", "200 ms", f"{1000 * whole:.0f} ms", whole < 0.2)
