"""Ranks passages by BM25, and files by their best passage."""

import numpy as np

from runs.sources.contents import open_snapshot
from runs.sources.search import Passage, Ranking
from runs.sources.search.stored import open_index
from runs.sources.search.terms import terms


def rank(snapshot_id: str, query: str, limit: int, semantic: bool) -> Ranking:
    contents, index = open_snapshot(snapshot_id), open_index(snapshot_id)
    scores = np.zeros(len(index.length))
    for term in set(terms(query)):
        found, counts = index.postings(term)
        if len(found):
            norm = 1.2 * (0.25 + 0.75 * index.length[found] / index.length.mean())
            scores[found] += np.log1p((len(scores) - len(found) + 0.5) / (len(found) + 0.5)) * counts / (counts + norm)
    passages = []
    for best in np.argsort(-scores)[: min(limit, np.count_nonzero(scores))]:
        path, first, last = contents.documents[index.document[best]], index.first_line[best], index.last_line[best]
        text = "\n".join(contents.lines(path)[first - 1 : last])
        passages.append(Passage(path=path, start_line=first, end_line=last, text=text, score=scores[best]))
    return Ranking(files=list(dict.fromkeys(passage.path for passage in passages)), passages=passages)
