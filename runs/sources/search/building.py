"""Builds an index. Each distinct word is split into terms once, and a matrix product counts them for every passage."""

from array import array
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import count

import numpy as np
from scipy.sparse import csr_array

from runs.sources.outline import definitions
from runs.sources.search import trigrams
from runs.sources.search.index import DEFINES, IN_PATH, NAMED, Index, term_key
from runs.sources.search.passages import cut
from runs.sources.search.terms import terms, word_terms, words


def build_index(paths: Sequence[str], texts: Iterable[bytes]) -> Index:
    word_ids: defaultdict[bytes, int] = defaultdict(count().__next__)
    columns, counts, row_ends, places = array("i"), array("i"), array("i", [0]), array("i")
    fingerprints = np.zeros((len(paths), trigrams.BYTES), np.uint8)
    for number, (path, text) in enumerate(zip(paths, texts, strict=True)):
        fingerprints[number] = trigrams.fingerprint(text)
        for first, last, plain, marked in _passages(path, text):
            tally = Counter(plain + marked)
            columns.extend(map(word_ids.__getitem__, tally))
            counts.extend(tally.values())
            row_ends.append(len(columns))
            places.extend((number, first, last, len(plain)))
    keys, terms_of_words = _vocabulary(word_ids)
    words_of_passages = csr_array((counts, columns, row_ends), shape=(len(row_ends) - 1, len(word_ids)), dtype=np.int32)
    postings = (words_of_passages @ terms_of_words).tocsc()
    document, first_line, last_line, length = np.array(places, np.int32).reshape(-1, 4).T.copy()
    return Index(
        keys=keys,
        offsets=postings.indptr,
        passages=postings.indices.astype(np.int32, copy=False),
        counts=postings.data.clip(max=255).astype(np.uint8),
        document=document,
        first_line=first_line,
        last_line=last_line,
        length=length,
        fingerprints=fingerprints.T.copy(),
    )


def _passages(path: str, text: bytes) -> Iterator[tuple[int, int, list[bytes], list[bytes]]]:
    """Each passage's lines, its words, and its marked words: those of its definitions and of the path."""
    if not text.strip():
        return
    lines = text.removesuffix(b"\n").split(b"\n")
    defined = list(definitions(path, text.decode()))
    defined_at = [definition.line for definition in defined]
    for first, last in cut(lines, defined_at):
        here = defined[bisect_right(defined_at, first - 1) : bisect_right(defined_at, last)]
        marked = [DEFINES + definition.name for definition in here] + ([IN_PATH + path] if first == 1 else [])
        yield first, last, words(b" ".join(lines[first - 1 : last])), [word.encode() for word in marked]


def _vocabulary(known_words: Iterable[bytes]) -> tuple[np.ndarray, csr_array]:
    found, row_ends = array("Q"), array("i", [0])
    for word in known_words:
        found.extend(map(term_key, _marked_terms(word.decode()) if b" " in word else word_terms(word)))
        row_ends.append(len(found))
    keys, columns = np.unique(np.array(found, np.uint64), return_inverse=True)
    ones = np.ones(len(columns), np.int32)
    return keys, csr_array((ones, columns.astype(np.int32), row_ends), shape=(len(row_ends) - 1, len(keys)))


def _marked_terms(word: str) -> list[str]:
    if word.startswith(DEFINES):
        return [word, *(NAMED + term for term in terms(word.removeprefix(DEFINES)))]
    return [IN_PATH + term for term in terms(word.removeprefix(IN_PATH).rsplit(".", 1)[0])]
