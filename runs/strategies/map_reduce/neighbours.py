"""What an item's nearest examples say of it: kernel ridge regression over those alone, so nothing is trained.

Nearness counts wording as well as meaning, since one word often parts two values that an embedding runs together.
"""

import re
import zlib
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import Self

import numpy as np

NEIGHBOURS = 64
SHARPNESS = 2
RIDGE = 0.1
WORDING_SHARE = 0.3
READ_CHARACTERS = 2000
HASHES = 2**18
SKETCH_WIDTH = 1024
ROWS_AT_ONCE = 100
WORD = re.compile(r"\w+")


@dataclass(frozen=True)
class Texts:
    written: np.ndarray  # Of str.
    vectors: np.ndarray

    def __len__(self) -> int:
        return len(self.vectors)

    def __getitem__(self, rows: np.ndarray | slice) -> Self:
        return type(self)(self.written[rows], self.vectors[rows])


def vote(examples: Texts, ballots: np.ndarray, items: Texts) -> np.ndarray:
    """For each item, a blend of its neighbours' rows of `ballots`. Neighbours that repeat each other share a vote."""
    terms = list(map(_terms, examples.written))
    rarity = np.log(len(terms) / np.bincount(np.concatenate(terms), minlength=HASHES).clip(1)) + 1
    known, count = _described(examples.vectors, terms, rarity), min(NEIGHBOURS, len(examples))
    votes = np.zeros((len(items), ballots.shape[1]), np.float32)
    for start in range(0, len(items), ROWS_AT_ONCE):
        part = items[start : start + ROWS_AT_ONCE]
        likeness = _described(part.vectors, list(map(_terms, part.written)), rarity) @ known.T
        nearest = np.argpartition(-likeness, count - 1)[:, :count]
        among = np.stack([rows @ rows.T for rows in map(known.__getitem__, nearest)])
        to_item = np.take_along_axis(likeness, nearest, 1)
        weights = np.linalg.solve(_kernel(among) + RIDGE * np.eye(count), _kernel(to_item)[..., None])
        votes[start : start + len(part)] = (weights * ballots[nearest]).sum(axis=1)
    return votes


def _kernel(likeness: np.ndarray) -> np.ndarray:
    return np.exp(SHARPNESS * (likeness - 1))


def _described(vectors: np.ndarray, terms: list[np.ndarray], rarity: np.ndarray) -> np.ndarray:
    """Each embedding, then its text's TF-IDF folded into a few columns. Random signs let collisions cancel."""
    sketches = np.zeros((len(terms), SKETCH_WIDTH), np.float32)
    for sketch, own in zip(sketches, terms, strict=True):
        sketch[:] = np.bincount(own % SKETCH_WIDTH, np.where(own & SKETCH_WIDTH, 1, -1) * rarity[own], SKETCH_WIDTH)
    sketches *= WORDING_SHARE**0.5 / np.linalg.norm(sketches, axis=1, keepdims=True).clip(1e-9)
    return np.hstack([vectors * (1 - WORDING_SHARE) ** 0.5, sketches])


def _terms(text: str) -> np.ndarray:
    """Hashes of its words, pairs of words, and runs of three and four letters."""
    words = WORD.findall(text[:READ_CHARACTERS].casefold())
    pairs = {_hash(f"{first} {second}") for first, second in pairwise(words)}
    return np.fromiter(pairs.union(*map(_word_terms, words)), np.int32)


@lru_cache(20_000)
def _word_terms(word: str) -> tuple[int, ...]:
    edged = f"<{word[:30]}>"
    return _hash(edged), *(_hash(edged[at : at + size]) for size in (3, 4) for at in range(len(edged) - size + 1))


def _hash(term: str) -> int:
    return zlib.crc32(term.encode()) % HASHES
