"""Evidence that needs the text itself, and so is gathered only for the best few passages."""

import logging
import math
import re
import time
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from runs.refusal import Refusal
from runs.sources.embeddings import embed
from runs.sources.search.query import Query
from runs.sources.search.terms import part_terms

Phrase = tuple[str, str]
EMBEDDED_TOKENS = 96
READ_CHARACTERS = 5000
RETRY_SECONDS = 600
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[^\W\d_]+")
_no_model_until = 0.0


def shared_phrases(query: Query, texts: Sequence[str]) -> tuple[list[set[Phrase]], dict[Phrase, float]]:
    """The pairs of neighbouring terms that each text shares with the question, and what each pair is worth.

    Pairs cross the parts of names, so "order by" meets `order_by`, and a quoted message meets the line that raises it.
    """
    wanted, headline = set(pairwise(part_terms(query.prose))), set(pairwise(part_terms(query.headline)))
    shared = [wanted.intersection(pairwise(part_terms(text[:READ_CHARACTERS]))) for text in texts]
    holders = Counter(phrase for phrases in shared for phrase in phrases)
    worth = {phrase: math.log1p(len(texts) / count) * (1 + (phrase in headline)) for phrase, count in holders.items()}
    return shared, worth


def likeness(query: Query, texts: Sequence[str]) -> np.ndarray | None:
    """How near each text is to the question in meaning, or None without the embedding model."""
    global _no_model_until
    if time.monotonic() < _no_model_until:
        return None
    try:
        vectors = embed([_as_words(text) for text in (query.prose, query.headline, *texts)], EMBEDDED_TOKENS)
    except Refusal as refusal:
        logging.getLogger(__name__).warning("Searching by words alone. %s", refusal.detail)
        _no_model_until = time.monotonic() + RETRY_SECONDS
        return None
    return vectors[2:] @ vectors[:2].mean(axis=0)


def _as_words(text: str) -> str:
    """The model was trained on prose and reads few tokens, so code goes in as its distinct words."""
    return " ".join(dict.fromkeys(word.lower() for word in _WORD.findall(text[:READ_CHARACTERS])))
