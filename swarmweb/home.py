"""The data folder and the secret key in it."""

import os
import secrets
import stat
from pathlib import Path

import platformdirs
from filelock import FileLock


def data_folder() -> Path:
    home = Path(os.environ.get("SWARMWEB_HOME") or platformdirs.user_data_path("swarmweb")).expanduser().resolve()
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    mode = home.stat().st_mode
    if mode & stat.S_ISVTX:
        raise PermissionError(f"{home} is shared by every user. Give SWARMWEB_HOME a folder of its own.")
    if mode & 0o077:
        home.chmod(0o700)
    return home


def setup_lock(home: Path) -> FileLock:
    """Two commands may be the first to use a data folder at the same moment."""
    return FileLock(home / "setup.lock", mode=0o600)


def secret_key(home: Path) -> str:
    path = home / "secret-key"
    if not path.exists():
        with setup_lock(home):
            if not path.exists():
                draft = path.with_suffix(".new")
                draft.touch(mode=0o600)
                draft.write_text(secrets.token_urlsafe(50))
                draft.rename(path)
    return path.read_text().strip()
