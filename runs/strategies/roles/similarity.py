"""Whether two tasks are alike, by the words that carry their subject, or else by their meaning."""

import logging
import math
import re

from runs.refusal import Refusal
from runs.strategies.roles.depth import CUES

STEM_LETTERS = 6
MAX_TERMS = 200
ALIKE = 0.35
ALIKE_IN_MEANING = 0.6
UNLIKE_IN_MEANING = 0.4  # Below this, shared words are only a shared way of asking.
EMBEDDED_CHARACTERS = 800
# Words that shape a request without saying what it is about.
_FILLER = """
a about after all also an analyse analysis analyze and any are as assess at be been before best between both but by can
compare comparison comprehensive cons could describe did difference differences do does each evaluate explain find for
from give had has have how i if in into investigate is it its list main me more most my no not of on or our over please
pros report research review should so some study summarise summarize tell than that the their them then there these they
this those to up us use used using versus vs was we were what when where which who why will with work works would
you your
current currently development developments latest outline overview recent short summary survey today write
"""
FILLER = frozenset(_FILLER.split())
# What tells how deep a task is, such as “pros and cons” or “long-term impact”, fits any subject.
FRAMING = re.compile(rf"\b(?:{'|'.join(cue for _, cue in CUES.values())})\b")
# Chinese and Japanese are written without spaces, so each pair of characters stands for a word.
WORD = re.compile(r"(?=([\u3040-\u30ff\u3400-\u9fff]{2}))|([^\W_\u3040-\u30ff\u3400-\u9fff]{2,})")


def terms_of(task: str) -> set[str]:
    words = (pair or word for pair, word in WORD.findall(FRAMING.sub(" ", task.casefold())))
    stems = (
        re.sub(r"(?<=\w{3})(?:ing|ies|ed|es|s|e|y)$", "", word)[:STEM_LETTERS] for word in words if word not in FILLER
    )
    return set(list(dict.fromkeys(stems))[:MAX_TERMS])


def likeness(one: set[str], other: set[str]) -> float:
    """The cosine of two sets of terms. One shared word is chance, unless it is all that either has."""
    shared = len(one & other)
    return shared / math.sqrt(len(one) * len(other)) if shared > 1 or (shared and one == other) else 0.0


def nearness(task: str, others: list[str]) -> dict[str, float]:
    """How near in meaning the others are, the nearest first. It leaves out what the embedding model cannot judge."""
    others = list(filter(_is_english, others))
    if not others or not _is_english(task):
        return {}
    from runs.sources.text_vectors import vectors_of

    try:
        vectors = vectors_of([text[:EMBEDDED_CHARACTERS] for text in (task, *others)])
    except Refusal as refusal:
        logging.getLogger(__name__).warning("Recalling lessons by words alone. %s", refusal.detail)
        return {}
    nearest = sorted(zip(vectors[1:] @ vectors[0], others, strict=True), reverse=True)
    return {other: float(cosine) for cosine, other in nearest}


def _is_english(task: str) -> bool:
    """To the model, any two texts in another script look much alike."""
    opening = task[:EMBEDDED_CHARACTERS].casefold()
    return sum(map(str.isascii, opening)) > 0.9 * len(opening) and not FILLER.isdisjoint(opening.split())
