"""Which documents a pattern could match, judged by the plain text that any match must hold."""

import re
import warnings
from re import _parser  # type: ignore[attr-defined]
from typing import Any

import numpy as np

from runs.sources.search.trigrams import may_contain

# Python's parser stands in for RE2's, which is not exposed. They read these forms differently.
_RE2_ONLY = re.compile(r"\[:|\{,|\\[QpPC]")


def candidates(fingerprints: np.ndarray, pattern: str) -> np.ndarray:
    """The numbers of the documents to read. It errs only towards too many."""
    try:
        with warnings.catch_warnings(action="ignore", category=FutureWarning):
            parsed = [] if _RE2_ONLY.search(pattern) else _parser.parse(pattern)
        return np.flatnonzero(_possible(fingerprints, parsed))
    except (re.error, RecursionError, OverflowError):
        return np.arange(fingerprints.shape[1])


def _possible(fingerprints: np.ndarray, sequence: Any) -> np.ndarray:
    possible = np.ones(fingerprints.shape[1], bool)
    literal = bytearray()
    for kind, value in sequence:
        if kind is _parser.LITERAL and value < 128:
            literal.append(value)
            continue
        possible &= may_contain(fingerprints, bytes(literal))
        literal.clear()
        if kind is _parser.SUBPATTERN:
            possible &= _possible(fingerprints, value[-1])
        elif kind is _parser.BRANCH:
            possible &= np.any([_possible(fingerprints, branch) for branch in value[1]], axis=0)
        elif kind in (_parser.MAX_REPEAT, _parser.MIN_REPEAT) and value[0] > 0:
            possible &= _possible(fingerprints, value[2])
    return possible & may_contain(fingerprints, bytes(literal))
