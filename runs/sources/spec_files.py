"""Recipe, spec and suite files: JSON or TOML, by extension."""

import json
import tomllib
from pathlib import Path
from typing import Any

from runs.refusal import BadInput
from runs.sources.documents import decode_text

MAX_BYTES = 5 * 2**20


def read_spec_file(path: Path) -> Any:
    parse = {".json": json.loads, ".toml": tomllib.loads}.get(path.suffix.lower())
    if parse is None:
        raise BadInput(f"{path} must end in .json or .toml.")
    try:
        if path.stat().st_size > MAX_BYTES:
            raise BadInput(f"{path} is larger than {MAX_BYTES // 2**20} MB.")
        return parse(decode_text(str(path), path.read_bytes()))
    except OSError as error:
        raise BadInput(f"Cannot read {path}: {error.strerror}.") from None
    except (ValueError, RecursionError) as error:
        raise BadInput(f"{path} is not valid {path.suffix[1:].upper()}: {error}.") from None
