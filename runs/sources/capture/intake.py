"""Decides what of a project is kept, and stores it."""

import re

from runs.refusal import BadInput
from runs.sources.archives import is_litter_name
from runs.sources.blobs import BlobWriter, digest_of
from runs.sources.capture.ignores import ALWAYS_SKIPPED, Ignores
from runs.sources.capture.secrets import holds_private_key, is_secret_path, mask_tokens
from runs.sources.documents import document_text
from runs.sources.manifest import COMMIT, ISSUE, Entry, Manifest

MAX_FILES = 100_000
MAX_PROJECT_BYTES = 500 * 2**20
MAX_TEXT_BYTES = 2 * 2**20
MAX_DOCUMENT_BYTES = 50 * 2**20
MAX_DEPTH = 60
SECRET = "likely a secret"
LINK = "a link"
BINARY = "binary"
MADE_BY_A_TOOL = "made by a tool"
VENV_MARK = "pyvenv.cfg"  # A virtual environment may have any name.
# Any other binary is known by its bytes. These are common, and would be read again at the start of every run.
_NEVER_TEXT = re.compile(
    r"(?:\.(?:png|jpe?g|gif|ico|webp|mp[34]|woff2?|[ot]tf|eot|zip|gz|jar|class|pyc|so)|LC_MESSAGES/[^/]+\.mo)$", re.I
)
_CONTROL = re.compile(r"[\x00-\x1f\x7f\ud800-\udfff]")  # Surrogates stand for bytes that are not UTF-8.


class Skipped(Exception):
    """Its text is the reason."""


class Unreachable(BadInput):
    """This host cannot read the folder or the repository."""


class Intake:
    def __init__(self, project_id: str, previous: Manifest) -> None:
        self.manifest = Manifest()
        self.previous = previous
        self.blobs = BlobWriter(project_id)
        self.ignores = Ignores()
        self._size = 0
        self._folders: dict[str, tuple[str, str] | None] = {}

    def admits(self, path: str) -> bool:
        """Judges a file, or a folder that ends in a slash, by its name, and lists it as skipped if it fails."""
        if objection := self.objection(path) or ((path, BINARY) if _NEVER_TEXT.search(path) else None):
            self.skip(*objection)
        return objection is None

    def objection(self, path: str) -> tuple[str, str] | None:
        """The outermost part of a path that is left out, and why."""
        if path.count("/") > MAX_DEPTH:
            return path, f"more than {MAX_DEPTH} folders deep"
        folder = path[: path.rstrip("/").rfind("/") + 1]
        if folder and folder not in self._folders:
            self._folders[folder] = self.objection(folder)
        if objection := self._folders.get(folder):
            return objection
        name = path[len(folder) :].removesuffix("/")
        if not _is_citable(path):
            return path, "its name cannot be cited"
        if name in ALWAYS_SKIPPED or is_litter_name(name):
            return path, MADE_BY_A_TOOL
        if is_secret_path(path):
            return path, SECRET
        return (path, "in .gitignore") if self.ignores.match(path) else None

    def skip(self, path: str, reason: str) -> None:
        self.manifest.skipped[ascii(path)[1:-1] if _CONTROL.search(path) else path] = reason

    def add(self, path: str, data: bytes) -> None:
        original = digest_of(data)
        entry = self.previous.files.get(path)
        if entry is None or entry.original != original:
            try:
                if self.previous.screened.get(path) == original:
                    raise Skipped(self.previous.skipped[path])
                text = screened_text(path, data)
            except Skipped as skipped:
                self.manifest.screened[path] = original
                self.skip(path, str(skipped))
                return
            entry = Entry(self.blobs.add(text), original, len(text))
        self.manifest.files[path] = entry
        self._size += entry.size
        if len(self.manifest.files) > MAX_FILES or self._size > MAX_PROJECT_BYTES:
            raise BadInput(
                f"A project may hold {MAX_FILES:,} files and {MAX_PROJECT_BYTES // 2**20} MB of text. "
                "Choose a smaller folder, or list more in .gitignore."
            )


def size_limit(path: str) -> int:
    return MAX_DOCUMENT_BYTES if _is_document(path) else MAX_TEXT_BYTES


def screened_text(path: str, data: bytes) -> bytes:
    """A file's text as a snapshot stores it: UTF-8, with \\n for line ends and no secret."""
    if len(data) > size_limit(path):
        raise Skipped(f"larger than {size_limit(path) // 2**20} MB")
    try:
        text = document_text(path, data).encode(errors="replace")
    except BadInput as refusal:
        raise Skipped(refusal.detail.removeprefix(f"{path} ").rstrip(".") if _is_document(path) else BINARY) from None
    if b"\0" in text:
        raise Skipped(BINARY)
    if holds_private_key(text):
        raise Skipped(SECRET)
    return mask_tokens(text)


def _is_document(path: str) -> bool:
    return path.lower().endswith((".pdf", ".docx"))


def _is_citable(path: str) -> bool:
    return not (path.startswith((COMMIT, ISSUE)) or _CONTROL.search(path))
