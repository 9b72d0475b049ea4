"""Evaluates the free workers on Hadoop's bug reports, with the project's own priorities as the golden.

python -m benchmarks.hadoop_priority ITEMS_CSV GOLDEN_CSV

The golden has the columns `id` and `priority_rank`, from 1 (Trivial) to 5 (Blocker).
"""

import csv
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

TOP = 50
FIELD = "priority_rank"
COMMON = {
    "columns": ["summary", "description"],
    "schema": {"type": "object", "required": [FIELD], "properties": {FIELD: {"enum": [1, 2, 3, 4, 5]}}},
    "reduce": {"sort": [f"-{FIELD}"], "top": TOP},
}
KEYWORDS = {
    5: r"blocker|data loss|corrupt|release|build (is )?(broken|fail)",
    4: r"cve-|vulnerab|deadlock|regression|memory leak",
    1: r"typo|spelling",
    2: r"javadoc|\bdocs?\b|unused|clean ?up|log message",
}
MEANINGS = {
    "5": "Blocks a release: the build is broken, or data is lost",
    "4": "A security hole, a crash, a deadlock or a severe leak",
    "3": "An ordinary bug, feature or dependency upgrade",
    "2": "A small improvement, a clean-up or documentation",
    "1": "A typo or a cosmetic change",
}
MAJOR = {"set": {FIELD: 3}}
RECIPES = {
    "Always Major": {"worker": "rules", "rules": [MAJOR]},
    "Keyword rules": {
        "worker": "rules",
        "rules": [*({"match": words, "set": {FIELD: rank}} for rank, words in KEYWORDS.items()), MAJOR],
    },
    "`local`, from descriptions": {"worker": "local", "labels": {FIELD: MEANINGS}},
    "`local`, taught on the other half": {"worker": "local", "examples": "examples.csv"},
}


def write_examples(items: Path, golden: Path, to: Path) -> None:
    """Every second item. An evaluation leaves a recipe's examples out of its score."""
    csv.field_size_limit(2**24)
    with items.open(newline="") as tickets, golden.open(newline="") as labels, to.open("w", newline="") as examples:
        ranks = {row["id"]: row[FIELD] for row in csv.DictReader(labels)}
        rows = [[row["summary"], row["description"], ranks[row["id"]]] for row in csv.DictReader(tickets)]
        csv.writer(examples).writerows([["summary", "description", FIELD], *rows[::2]])


def evaluate(folder: Path, suite: dict[str, Any]) -> dict[str, Any]:
    (folder / "suite.json").write_text(json.dumps(suite))
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(("ANTHROPIC_", "SWARMWEB_"))}
    command = [sys.executable, "-m", "swarmweb", "eval", str(folder / "suite.json"), "--json"]
    done = subprocess.run(
        command, env=inherited | {"SWARMWEB_HOME": str(folder / "home")}, capture_output=True, text=True
    )
    if done.returncode:
        sys.exit(done.stderr)
    return json.loads(done.stdout)["metrics"]


def main(items: Path, golden: Path) -> None:
    print(f"| Worker | Items | Accuracy (95% interval) | Top-{TOP} overlap | Rank agreement |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        write_examples(items, golden, Path(scratch, "examples.csv"))
        for name, recipe in RECIPES.items():
            suite = {"name": name, "items": str(items), "golden": str(golden), "recipe": COMMON | recipe, "top": TOP}
            found = evaluate(Path(scratch), suite)
            low, high = found["intervals"][f"accuracy.{FIELD}"]
            accuracy = f"{found['accuracy'][FIELD]:.1%} ({low:.1%} to {high:.1%})"
            ranking = f"{found['top_overlap']:.1%} | {found['rank_agreement']:.2f}"
            print(f"| {name} | {found['items']:,} | {accuracy} | {ranking} |", flush=True)


if __name__ == "__main__":
    main(*(Path(argument).resolve() for argument in sys.argv[1:]))
