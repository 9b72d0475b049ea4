"""How often search, with no language model, ranks the right file first or near the top.

    uv run python -m benchmarks.retrieval CASES.jsonl... --wheels FOLDER

A case has `id`, `package`, `version`, `question` and `gold_files`. It is asked of that release's unpacked wheel, which
pip downloads into FOLDER unless it is there. Nothing in a wheel is run.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import zipfile
from functools import cache
from pathlib import Path

from benchmarks.harness import start_django

PLACES = (1, 3, 5, 10)


def unpacked(wheels: Path, package: str, version: str, scratch: Path) -> Path:
    def find() -> Path | None:
        return next(
            (path for path in wheels.glob("*.whl") if path.name.lower().startswith(f"{package}-{version}-")), None
        )

    if not find():
        options = ["--quiet", "--no-deps", "--only-binary=:all:", "--dest", str(wheels)]
        subprocess.run(["pip", "download", *options, f"{package}=={version}"], check=True)
    with zipfile.ZipFile(find()) as wheel:
        wheel.extractall(folder := scratch / f"{package}-{version}")
    return folder


def main(scratch: Path) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cases", nargs="+", type=Path)
    parser.add_argument("--wheels", type=Path, required=True)
    parser.add_argument("--misses", action="store_true", help="List the cases whose file is not first.")
    options = parser.parse_args()
    start_django(scratch / "home")
    from runs.sources.projects import folder_project
    from runs.sources.search import search
    from runs.sources.snapshots import take_snapshot
    from swarmweb.accounts.people import first_admin

    @cache
    def snapshot(package: str, version: str) -> str:
        return take_snapshot(folder_project(first_admin(), unpacked(options.wheels, package, version, scratch)).id).id

    def place(case: dict) -> float:
        files = search(snapshot(case["package"], case["version"]), case["question"]).files
        found = next((at for at, path in enumerate(files, 1) if path in case["gold_files"]), float("inf"))
        if options.misses and found > 1:
            print(f"{case['id']}: place {found}, wanted {case['gold_files'][0]}, got {files[:1]}", file=sys.stderr)
        return found

    print("| Cases |", " | ".join(f"First {most}" for most in PLACES), "|")
    for path in options.cases:
        cases = sorted(map(json.loads, path.read_text().splitlines()), key=lambda case: case["version"])
        places = list(map(place, cases))
        counts = " | ".join(str(sum(found <= most for found in places)) for most in PLACES)
        print(f"| {path.stem} ({len(cases)}) | {counts} |", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
