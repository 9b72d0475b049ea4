"""Times the snapshot and index of a large project, and each read-only tool on it.

    uv run python -m benchmarks.projects FOLDER... [--files 20000]

The project is made of the folders' source files, taken in turn and again if there are too few. Each copy differs by a
last line, so that none is stored for free.
"""

import argparse
import itertools
import random
import re
import resource
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from benchmarks.retrieval import use_scratch_home

CALLS = 60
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


def timed(work: Callable[..., object], *arguments: object) -> tuple[float, float]:
    wall, cpu = time.perf_counter(), time.process_time()
    work(*arguments)
    return time.perf_counter() - wall, time.process_time() - cpu


def calls(path: str, text: str, pick: random.Random) -> Iterator[tuple[str, dict]]:
    """What a reader might ask, drawn from one file."""
    name, other = pick.choices(re.findall(r"[A-Za-z_]{6,}", text) or ["missing_name"], k=2)
    yield "search", {"query": f"How does {name} use {other} in {Path(path).stem}?"}
    yield "grep", {"pattern": pick.choice([name, rf"def\s+{name}\(", f"{name}|{other}", rf"{name}.*\b{other}\d"])}
    yield "list_files", {"glob": pick.choice(["", "*.py", f"**/{Path(path).name}", str(Path(path).parent)])}
    yield "read_file", {"path": path}
    yield "outline", {"path": path}
    yield "git_log", pick.choice([{"path": path}, {"query": name}])


def main(scratch: Path) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--files", type=int, default=20_000)
    options = parser.parse_args()
    use_scratch_home(scratch)
    from runs.agents.project_tools import project_tools, use_tool
    from runs.sources.contents import open_snapshot
    from runs.sources.projects import folder_project
    from runs.sources.snapshots import searchable_snapshot
    from swarmweb.accounts.people import first_admin
    from tests.support.projects import commit

    make_project(options.folders, options.files, scratch / "project")
    commit(scratch / "project", "Add everything")
    project = folder_project(first_admin(), scratch / "project")
    for label in ("Snapshot and index", "Again, unchanged"):
        print("{}: {:.1f} s ({:.1f} s of CPU)".format(label, *timed(searchable_snapshot, project.id)), flush=True)
    project.refresh_from_db()
    contents, pick = open_snapshot(project.snapshot_id), random.Random(0)
    print(f"{len(contents.paths):,} files, {contents.snapshot.size / 2**20:.0f} MB")
    tools = {tool.name: tool for tool in project_tools("")}
    times: dict[str, list[tuple[float, float]]] = {name: [] for name in tools}
    for path in pick.choices(contents.paths, k=CALLS):
        for name, arguments in calls(path, contents.text(path), pick):
            times[name].append(timed(use_tool, project.snapshot_id, name, tools[name].arguments(**arguments)))
    for name, pairs in times.items():
        wall, cpu = (1000 * statistics.quantiles(column, n=20)[-1] for column in zip(*pairs, strict=True))
        print(f"{name}: p95 {wall:.0f} ms ({cpu:.0f} ms of CPU)")
    print(f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
