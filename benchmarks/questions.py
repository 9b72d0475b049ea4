"""Times `swarmweb research` with no language model: a first question on an empty data folder, then the next ones.

uv run python -m benchmarks.questions FOLDER
"""

import argparse
import os
import tempfile
import time
from contextlib import closing
from pathlib import Path

from tests.support.installation import Installation

QUESTIONS = [
    "How does the CSRF middleware decide to reject a request?",
    "Where are migrations ordered by their dependencies?",
    "How is a password hashed, and when is the hash upgraded?",
]

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    with tempfile.TemporaryDirectory() as scratch, closing(Installation(Path(scratch, "home"))) as installed:
        for number, question in enumerate(QUESTIONS, 1):
            started = time.perf_counter()
            process = installed.start("research", folder, question)
            process.stdout.read()
            _, status, usage = os.wait4(process.pid, 0)
            assert status == 0, "The question failed."
            wall, cpu = time.perf_counter() - started, usage.ru_utime + usage.ru_stime
            print(f"Question {number}: {wall:.1f} s ({cpu:.1f} s of CPU), {usage.ru_maxrss / 1024:.0f} MB", flush=True)
