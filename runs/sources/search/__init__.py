"""Ranked search over a snapshot's files and issues."""

from collections.abc import Callable

from pydantic import BaseModel


class Passage(BaseModel):
    path: str
    start_line: int
    end_line: int
    text: str
    score: float


class Ranking(BaseModel):
    files: list[str] = []
    passages: list[Passage] = []
    semantic: bool = False  # Whether embeddings took part.


def search(
    snapshot_id: str, query: str, limit: int = 10, semantic: bool = True, among: Callable[[str], bool] | None = None
) -> Ranking:
    """At most `limit` passages, and the files that matter. Both are best first, and empty if nothing matches.

    It searches files and issues, or with `among`, the documents whose path passes, commits too.
    With `semantic`, a project of documents is also ranked by embeddings.
    """
    from runs.sources.search.ranking import rank  # It loads numpy.

    return rank(snapshot_id, query, limit, semantic, among)
