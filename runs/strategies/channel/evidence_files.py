"""A file as an item of evidence."""

import re
from pathlib import PurePath
from typing import IO

from runs.refusal import BadInput
from runs.sources.documents import document_text
from runs.strategies.channel.plan import MAX_EVIDENCE_CHARACTERS

MAX_FILE_BYTES = 5 * 2**20
# A diff or a log that was saved from a terminal has these in the middle of what an agent would quote.
COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")


def evidence_from(name: str, file: IO[bytes]) -> dict[str, str]:
    if len(data := file.read(MAX_FILE_BYTES + 1)) > MAX_FILE_BYTES:
        raise BadInput(f"{name} is larger than the 5 MB that a file of evidence may be.")
    text = COLOUR_CODE.sub("", document_text(name, data))
    if not text.strip():
        raise BadInput(f"{name} is empty.")
    if len(text) > MAX_EVIDENCE_CHARACTERS:
        raise BadInput(f"{name} has {len(text):,} characters, and evidence may have {MAX_EVIDENCE_CHARACTERS:,}.")
    kind = "diff" if PurePath(name).suffix.lower() in (".diff", ".patch") else "note"
    return {"kind": kind, "title": name[:200], "text": text}
