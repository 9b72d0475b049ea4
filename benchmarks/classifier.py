"""Scores the `local` and `cascade` workers on BANKING77, through a real server and its API.

    uv run python -m benchmarks.classifier FOLDER

FOLDER holds `banking77.csv` (test rows), `banking77_10k.csv` (training rows), and the labels of each in
`NAME.golden.csv`. The cascade's model is the scripted server: only the items that stay local are scored.
"""

import argparse
import csv
import io
import tempfile
import time
from contextlib import closing
from pathlib import Path
from typing import Any

from benchmarks.harness import scripted_server
from tests.support.api import ACTIVE, Api
from tests.support.installation import Installation

Rows = list[dict[str, str]]


def read(folder: Path, name: str) -> Rows:
    texts, labels = (
        list(csv.DictReader(io.StringIO((folder / f"{name}{ending}").read_text("utf-8"))))
        for ending in (".csv", ".golden.csv")
    )
    label_of = {row["id"]: row["label"] for row in labels}
    return [row | {"label": label_of[row["id"]]} for row in texts]


def upload(api: Api, rows: Rows, columns: list[str]) -> str:
    text = io.StringIO()
    writer = csv.DictWriter(text, columns, extrasaction="ignore")
    writer.writeheader()
    writer.writerows(rows)
    return api.upload(text.getvalue())


def score(api: Api, title: str, items: Rows, examples: Rows, **changes: Any) -> None:
    truth = {row["id"]: row["label"] for row in items}
    recipe = {
        "worker": "local",
        "schema": {"type": "object", "properties": {"label": {"type": "string", "enum": sorted(set(truth.values()))}}},
        "examples": upload(api, examples, ["id", "text", "label"]) if examples else None,
        "reduce": {"buckets": ["label"]},
        **changes,
    }
    spec = {"kind": "map", "dataset": upload(api, items, ["id", "text"]), "recipe": recipe, "reuse": False}
    began = time.perf_counter()
    run = api.post("/runs", spec)
    while run["status"] in ACTIVE:
        time.sleep(0.2)
        run = api.get(f"/runs/{run['id']}")
    seconds = time.perf_counter() - began
    kept = [row for row in api.results(run) if row["worker"] == "local"]
    right = sum(row["fields"]["label"] == truth[row["item_id"]] for row in kept)
    print(
        f"{title:42} {len(kept) / len(items):6.1%} local  {right / len(kept):6.1%} right  {seconds:5.1f} s", flush=True
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    test, training = read(folder, "banking77"), read(folder, "banking77_10k")

    with (
        tempfile.TemporaryDirectory() as home,
        scripted_server(0) as url,
        closing(Installation(Path(home), ANTHROPIC_API_KEY="dummy", ANTHROPIC_BASE_URL=url)) as swarmweb,
    ):
        swarmweb.serve()
        api = swarmweb.api()
        score(api, "770 items, label names", test, [])
        score(api, "10,000 items, label names, nothing cached", training, [])
        for count in (10, 200, 2000, 10_000):
            score(api, f"770 items, {count:,} examples", test, training[:count])
        cascade = {"worker": "cascade", "precision": 0.97, "instructions": "Name the customer's intent."}
        score(api, "770 items, cascade, 2,000 examples", test, training[:2000], **cascade)


if __name__ == "__main__":
    main()
