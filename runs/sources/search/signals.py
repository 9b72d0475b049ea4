"""Evidence that the index gives for each passage and each document."""

from collections.abc import Iterator

import numpy as np

from runs.sources.search.index import Index

SATURATION = 1.2
LENGTH_PENALTY = 0.5  # Below the usual 0.75: a long source file does more, it does not just say it at more length.


class Scorer:
    """Scores the documents that are `allowed`, as though the index held no others."""

    def __init__(self, index: Index, allowed: np.ndarray) -> None:
        self.index = index
        self._allowed = allowed[index.document]
        self._passage_count = int(self._allowed.sum())
        self._document_count = int(allowed.sum())
        self._passage_norm = _length_norm(index.length, self._allowed)
        self._document_norm = _length_norm(index.document_length, allowed)

    def text(self, weights: dict[str, float], prefix: str = "") -> tuple[np.ndarray, np.ndarray]:
        """BM25 for each passage, and for each whole document."""
        passages, documents = np.zeros(len(self._allowed)), np.zeros(self.index.document_count)
        for weight, found, counts in self._postings(weights, prefix):
            rarity = _rarity(len(found), self._passage_count)
            passages[found] += weight * rarity * counts / (counts + self._passage_norm[found])
            owners, totals = self._by_document(found, counts)
            rarity = _rarity(len(owners), self._document_count)
            documents[owners] += weight * rarity * totals / (totals + self._document_norm[owners])
        return passages, documents

    def presence(self, weights: dict[str, float], prefix: str, shared: bool = False) -> tuple[np.ndarray, np.ndarray]:
        """A term counts once where it occurs: by its rarity, or if `shared`, split between those that have it."""
        passages, documents = np.zeros(len(self._allowed)), np.zeros(self.index.document_count)
        for weight, found, counts in self._postings(weights, prefix):
            owners, _ = self._by_document(found, counts)
            worth = weight * (len(owners) ** -0.5 if shared else _rarity(len(owners), self._document_count))
            passages[found] += worth
            documents[owners] += worth
        return passages, documents

    def best_passage(self, passages: np.ndarray) -> np.ndarray:
        best = np.zeros(self.index.document_count)
        np.maximum.at(best, self.index.document, passages)
        return best

    def _postings(self, weights: dict[str, float], prefix: str) -> Iterator[tuple[float, np.ndarray, np.ndarray]]:
        for term, weight in weights.items():
            found, counts = self.index.postings(prefix + term)
            if self._passage_count < len(self._allowed):
                kept = self._allowed[found]
                found, counts = found[kept], counts[kept]
            if len(found):
                yield weight, found, counts

    def _by_document(self, found: np.ndarray, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        owners = self.index.document[found]
        starts = np.flatnonzero(np.diff(owners, prepend=-1))
        return owners[starts], np.add.reduceat(counts, starts)


def scaled(scores: np.ndarray, floor: float = 1e-9) -> np.ndarray:
    """So that the best is 1, unless even the best is below `floor`."""
    return scores / max(scores.max(initial=0), floor)


def _rarity(holders: int, everyone: int) -> float:
    return float(np.log1p((everyone - holders + 0.5) / (holders + 0.5)))


def _length_norm(lengths: np.ndarray, allowed: np.ndarray) -> np.ndarray:
    mean = max(lengths[allowed].sum() / max(np.count_nonzero(lengths[allowed]), 1), 1)
    return (SATURATION * (1 - LENGTH_PENALTY + LENGTH_PENALTY * lengths / mean)).astype(np.float32)
