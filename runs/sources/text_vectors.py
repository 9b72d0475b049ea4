"""Embeddings of whole texts, kept in the database so that next week's export embeds only what is new."""

from collections.abc import Callable, Sequence

import numpy as np

from runs.llm.prompt import fingerprint
from runs.models import TextVector
from runs.sources.embeddings import DIMENSIONS, MODEL, embed

# About what the model reads at once. A longer text is the mean of its pieces, so that none of it is left out.
PIECE_LENGTH = 800
TEXTS_AT_ONCE = 1000
STORED_AS = np.float16


def vectors_of(texts: Sequence[str], before_chunk: Callable[[], None] = lambda: None) -> np.ndarray:
    """One row of unit length for each text, the same whether it came from the cache or not."""
    vectors = np.zeros((len(texts), DIMENSIONS), np.float32)
    for start in range(0, len(texts), TEXTS_AT_ONCE):
        before_chunk()
        chunk = texts[start : start + TEXTS_AT_ONCE]
        digests = [fingerprint(f"{MODEL}\n{text}".encode()) for text in chunk]
        known = dict(TextVector.objects.filter(digest__in=digests).values_list("digest", "vector"))
        new = {digest: text for digest, text in zip(digests, chunk, strict=True) if digest not in known}
        made = dict(zip(new, _embed_whole(list(new.values())), strict=True)) if new else {}
        rows = [TextVector(digest=digest, vector=vector) for digest, vector in made.items()]
        TextVector.objects.bulk_create(rows, ignore_conflicts=True)
        known |= made
        vectors[start : start + len(chunk)] = [np.frombuffer(known[digest], STORED_AS) for digest in digests]
    return vectors


def _embed_whole(texts: list[str]) -> list[bytes]:
    pieces = [[text[at : at + PIECE_LENGTH] for at in range(0, len(text) or 1, PIECE_LENGTH)] for text in texts]
    flat = [piece for of_text in pieces for piece in of_text]
    weighted = embed(flat) * np.array([len(piece) or 1 for piece in flat], np.float32)[:, None]
    sums = np.add.reduceat(weighted, np.cumsum([0, *map(len, pieces[:-1])]))
    return [row.tobytes() for row in (sums / np.linalg.norm(sums, axis=1, keepdims=True)).astype(STORED_AS)]
