"""Measures the table in docs/performance.md, and prints it as Markdown. Linux only.

uv run python -m benchmarks --peers FOLDER --peer-python PYTHON --tickets CSV --code FOLDER... [--only PART...]
"""

import argparse
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from benchmarks.harness import PARTS, print_part

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
parser.add_argument("--peers", type=Path, help="The folder of peer_langgraph.py and floor_sdk.py.")
parser.add_argument("--peer-python", default=sys.executable, help="An interpreter with the peers' requirements.")
parser.add_argument("--tickets", type=Path, help="Real rows: a CSV file with a “text” column.")
parser.add_argument("--code", type=Path, nargs="+", help="Folders of source code to make a large repository of.")
parser.add_argument("--rounds", type=int, default=5)
parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
options = parser.parse_args()
for part in options.only:
    if (needed := PARTS[part].needs) and not getattr(options, needed):
        parser.error(f"the part “{part}” needs --{needed}")

print("| Work | Target | Measured | Met |\n|---|---|---|---|", flush=True)
for part in options.only:
    # A process for each part, since some start Django on a data folder of their own.
    with ProcessPoolExecutor(1) as process:
        process.submit(print_part, part, options).result()
