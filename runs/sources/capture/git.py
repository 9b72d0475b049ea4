"""Runs git: never a prompt, never a program that the repository names, and never for long."""

import os
import re
import signal
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from runs.models.project import without_credentials
from runs.refusal import BadInput
from runs.sources.capture.intake import Unreachable

MAX_COMMITS = 5000
LOCAL_SECONDS = 60
LOOKUP_SECONDS = 30
CLONE_SECONDS = 600
_URL = re.compile(r"(?:(?:https?|ssh|git)://(?!-)|(?:file://)?/|\w[\w.-]*@\w[\w.-]*:)[^\s\x00-\x1f]+")
_SETTINGS = ("core.fsmonitor=false", "core.hooksPath=/dev/null", "core.quotePath=false", "core.bigFileThreshold=512k")
_ELSEWHERE = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR")


def check_url(url: str) -> str:
    if not _URL.fullmatch(url := url.strip()):
        raise BadInput("A git URL looks like https://host/owner/name.git or git@host:owner/name.git.")
    return url


def remote_head(url: str) -> str:
    with git(
        Path(tempfile.gettempdir()), "ls-remote", "--", check_url(url), "HEAD", seconds=LOOKUP_SECONDS, remote=True
    ) as out:
        return out.read(200).decode().partition("\t")[0]


@contextmanager
def cloned(url: str) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="swarmweb-clone-") as name:
        folder = Path(name).resolve()
        options = ("--quiet", "--no-tags", "--no-recurse-submodules", f"--depth={MAX_COMMITS + 1}")
        with git(folder, "clone", *options, "--", check_url(url), ".", seconds=CLONE_SECONDS, remote=True):
            yield folder


@contextmanager
def git(
    folder: Path, *arguments: str, stdin: str = "", seconds: int = LOCAL_SECONDS, remote: bool = False
) -> Iterator[IO[bytes]]:
    """Gives the output as a file, so that its size costs no memory."""
    command = ["git", *(part for setting in _SETTINGS for part in ("-c", setting)), *arguments]
    environment = {name: value for name, value in os.environ.items() if name not in _ELSEWHERE} | {
        "GIT_ALLOW_PROTOCOL": "https:http:ssh:git:file" if remote else "none",
        "GIT_TERMINAL_PROMPT": "0",
        "GIT_LFS_SKIP_SMUDGE": "1",
        "LC_ALL": "C",
    }
    with tempfile.TemporaryFile() as output:
        pipe = subprocess.PIPE
        try:
            # In a session of its own, ssh has no terminal to ask on.
            process = subprocess.Popen(
                command, cwd=folder, env=environment, stdin=pipe, stdout=output, stderr=pipe, start_new_session=True
            )
        except FileNotFoundError:
            raise Unreachable("git is not installed.") from None
        with process:
            try:
                errors = process.communicate(stdin.encode(), seconds)[1].decode(errors="replace")
            except subprocess.TimeoutExpired:
                raise Unreachable(f"git {arguments[0]} took more than {seconds} s.") from None
            finally:
                if process.poll() is None:
                    os.killpg(process.pid, signal.SIGKILL)
        if process.returncode:
            cause = without_credentials(errors.strip().partition("\n")[0]).removeprefix("fatal: ")
            raise Unreachable(f"git says: {cause[:300].rstrip('.')}.")
        output.seek(0)
        yield output
