"""Installs the last commit outside the checkout, in each way and on each Python asked for, and walks through it."""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).parents[2]
UV = shutil.which("uv") or ROOT / ".uv/bin/uv"


def run(*command, cwd):
    subprocess.run(command, cwd=cwd, check=True)


def build_wheel(folder):
    """From a fresh clone and by way of the sdist, so that a file which was never committed is missed."""
    for stale in ("clone", "dist"):
        shutil.rmtree(folder / stale, ignore_errors=True)
    run("git", "clone", "--quiet", ROOT, "clone", cwd=folder)
    run(UV, "build", "--quiet", "--out-dir", "dist", "clone", cwd=folder)
    return next((folder / "dist").glob("*.whl"))


def install(folder, python, source, requirement):
    version = subprocess.check_output([python, "--version"], text=True).split()[-1]
    venv = folder / f"{source}-{version}"
    run(UV, "venv", "--quiet", "--allow-existing", "--python", python, venv, cwd=folder)
    flags = ["--quiet", "--compile-bytecode", "--reinstall-package", "swarmweb"]
    run(UV, "pip", "install", *flags, "--python", venv, requirement, cwd=folder)
    return venv


parser = argparse.ArgumentParser(prog="python -m tests.walks", description=__doc__, epilog="The rest goes to pytest.")
parser.add_argument("--python", action="append", help="Repeatable. Default: this one.")
parser.add_argument("--source", action="append", choices=["wheel", "git"], help="Repeatable. Default: both.")
parser.add_argument("--folder", type=Path, help="Keeps the installations, which makes the next walk start sooner.")
options, for_pytest = parser.parse_known_args()

with tempfile.TemporaryDirectory(prefix="swarmweb-walks-") as scratch:
    folder = (options.folder or Path(scratch)).resolve()
    folder.mkdir(parents=True, exist_ok=True)
    passed = {}
    for source in options.source or ["wheel", "git"]:
        requirement = build_wheel(folder) if source == "wheel" else f"git+{ROOT.as_uri()}"
        for python in options.python or [sys.executable]:
            venv = install(folder, python, source, requirement)
            walks = [sys.executable, "-m", "pytest", "tests/walks", "-o", "python_files=walk_*.py", "--fail-on-skip"]
            environment = os.environ | {"WALK_COMMAND": str(venv / "bin/swarmweb")}
            passed[venv.name] = subprocess.run([*walks, *for_pytest], cwd=ROOT, env=environment).returncode == 0

for name, ok in passed.items():
    print(f"{name}: {'passed' if ok else 'FAILED'}")
sys.exit(not all(passed.values()))
