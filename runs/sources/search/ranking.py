"""Ranks in two passes: the index scores everything, then the best passages of the best documents are read again."""

import math
from collections.abc import Callable
from functools import lru_cache

import numpy as np

from runs.sources.contents import Contents, open_snapshot, split_lines
from runs.sources.search import Passage, Ranking
from runs.sources.search.index import DEFINES, IN_PATH, NAMED, Index
from runs.sources.search.places import Places
from runs.sources.search.query import Query, parse_query
from runs.sources.search.rereading import likeness, shared_phrases
from runs.sources.search.signals import Scorer, scaled
from runs.sources.search.stored import open_index

DOCUMENTS = 20
PASSAGES_EACH = 5
EMBEDDED_DOCUMENTS = 12
EMBEDDED_EACH = 2
# What each signal counts for, once it is scaled to at most 1. BM25 on the whole question counts 1.
HEADLINE = 0.4
PATH = 0.4
DEFINITION = 0.15
MENTION = 0.3
TRACEBACK = 0.2
PHRASES = 0.6
MEANING = 1.5
# A few terms mostly name or quote what is wanted, while a long report names and quotes much in passing.
SHORT_DEFINITION = 0.6
SHORT_PHRASES = 1.2
# Of a passage's score, how much is its own, against its document's; and what each better one in that document costs.
OWN = 0.5
CROWDING = 0.85


def rank(snapshot_id: str, text: str, limit: int, semantic: bool, among: Callable[[str], bool] | None) -> Ranking:
    contents, index, query = open_snapshot(snapshot_id), open_index(snapshot_id), parse_query(text)
    allowed = np.arange(index.document_count) < len(contents.paths) + len(contents.issues)
    if among:
        allowed = np.fromiter(map(among, contents.documents), bool, index.document_count)
    places = _places(snapshot_id)
    prior = places.prior(query) * allowed
    passages, documents = _first_pass(Scorer(index, allowed), places, query)
    chosen = _best(documents * prior, max(DOCUMENTS, limit))
    if not (found := _candidates(contents, index, chosen, passages)):
        return Ranking()

    scores = documents[chosen] + (SHORT_PHRASES if query.is_short else PHRASES) * _phrase_scores(query, found)
    # A question about code uses the code's own names, and there embeddings cost time and find no more.
    by_meaning = semantic and contents.is_mostly_prose
    meaning = _meaning_scores(query, found, scores * prior[chosen]) if by_meaning else None
    scores = scaled((scores if meaning is None else scores + MEANING * meaning) * prior[chosen])
    top = max((passage.score for group in found for passage in group), default=0) or 1
    for candidates, score in zip(found, scores, strict=True):
        candidates.sort(key=lambda passage: -passage.score)
        for place, passage in enumerate(candidates):
            passage.score = round(float(score * (1 - OWN + OWN * passage.score / top) * CROWDING**place), 4)
    paths = [contents.documents[number] for number in chosen[np.argsort(-scores, kind="stable")]]
    return Ranking(
        files=[path for path in paths if path in contents.manifest.files],
        passages=sorted((passage for group in found for passage in group), key=lambda passage: -passage.score)[:limit],
        semantic=meaning is not None,
    )


def _first_pass(scorer: Scorer, places: Places, query: Query) -> tuple[np.ndarray, np.ndarray]:
    """A score for every passage and every document."""
    passages, documents = map(scaled, scorer.text(query.terms))
    headline_passages, headline_documents = map(scaled, scorer.text(query.headline_terms))
    defining, definers = (scaled(scores, 1) for scores in scorer.presence(query.names, DEFINES, shared=True))
    naming, namers = map(scaled, scorer.text(query.terms, NAMED))
    documents = (
        documents
        + scorer.best_passage(passages)
        + HEADLINE * (headline_documents + scorer.best_passage(headline_passages))
        + PATH * scaled(scorer.presence(query.terms, IN_PATH)[1])
        + (SHORT_DEFINITION if query.is_short else DEFINITION) * (definers + namers)
        + MENTION * places.mentioned(query)
        + TRACEBACK * places.in_traceback(query)
    )
    # Within a document, the place that defines a name is most often the one wanted.
    return passages + HEADLINE * (headline_passages + defining) + DEFINITION * naming, documents


def _candidates(contents: Contents, index: Index, chosen: np.ndarray, scores: np.ndarray) -> list[list[Passage]]:
    """Each chosen document's best passages, or its first if only its path matched."""
    paths = [contents.documents[number] for number in chosen]
    found = []
    for number, path, data in zip(chosen, paths, contents.read_all(paths), strict=True):
        lines = split_lines(data.decode())
        start, end = np.searchsorted(index.document, np.array([number, number + 1], np.int32))
        best = (start + _best(scores[start:end], PASSAGES_EACH)).tolist() or range(start, end)[:1]
        spans = ((index.first_line[at], index.last_line[at], scores[at]) for at in best)
        found.append(
            [
                Passage(path=path, start_line=a, end_line=b, text="\n".join(lines[a - 1 : b]), score=score)
                for a, b, score in spans
            ]
        )
    return found


def _phrase_scores(query: Query, found: list[list[Passage]]) -> np.ndarray:
    """Scores each document, and adds to its passages' scores."""
    shared, worth = shared_phrases(query, [passage.text for group in found for passage in group])
    documents, each = [], iter(shared)
    for group in found:
        own = [next(each) for _ in group]
        documents.append(math.fsum(worth[phrase] for phrase in set().union(*own)))
    passages = scaled(np.array([math.fsum(map(worth.__getitem__, phrases)) for phrases in shared], float), 5)
    for passage, score in zip((passage for group in found for passage in group), passages, strict=True):
        passage.score += PHRASES * score
    return scaled(np.array(documents, float), 5)


def _meaning_scores(query: Query, found: list[list[Passage]], so_far: np.ndarray) -> np.ndarray | None:
    """Scores each document by its nearest passage. One that is not embedded counts as the farthest that is."""
    embedded = [(at, passage) for at in _best(so_far, EMBEDDED_DOCUMENTS) for passage in found[at][:EMBEDDED_EACH]]
    texts = [f"{passage.path.rsplit('.', 1)[0]}\n{passage.text}" for _, passage in embedded]
    if len(texts) < 2 or (near := likeness(query, texts)) is None:
        return None
    documents = np.zeros(len(found))
    for (at, passage), score in zip(embedded, near - near.min(), strict=True):
        documents[at] = max(documents[at], score)
        passage.score += score
    return documents


def _best(scores: np.ndarray, count: int) -> np.ndarray:
    positive = np.flatnonzero(scores > 0)
    return positive[np.argsort(-scores[positive], kind="stable")[:count]]


@lru_cache(maxsize=3)
def _places(snapshot_id: str) -> Places:
    return Places(open_snapshot(snapshot_id).documents)
