"""Whether two tasks are alike, by the words that carry their subject. It needs no model, so it never fails a run."""

import math
import re

STEM_LETTERS = 6
MAX_TERMS = 200
ALIKE = 0.35
# Words that shape a request without saying what it is about.
_FILLER = """
a about after all also an analyse analysis analyze and any are as assess at be been before best between both but by can
compare comparison comprehensive cons could describe did difference differences do does each evaluate explain find for
from give had has have how i if in into investigate is it its list main me more most my no not of on or our over please
pros report research review should so some study summarise summarize tell than that the their them then there these they
this those to up us use used using versus vs was we were what when where which who why will with work works would
you your
"""
FILLER = frozenset(_FILLER.split())
# Chinese and Japanese are written without spaces, so each pair of characters stands for a word.
WORD = re.compile(r"(?=([\u3040-\u30ff\u3400-\u9fff]{2}))|([^\W_\u3040-\u30ff\u3400-\u9fff]{2,})")


def terms_of(task: str) -> set[str]:
    words = (pair or word for pair, word in WORD.findall(task.casefold()))
    stems = (
        re.sub(r"(?<=\w{3})(?:ing|ies|ed|es|s|e|y)$", "", word)[:STEM_LETTERS] for word in words if word not in FILLER
    )
    return set(list(dict.fromkeys(stems))[:MAX_TERMS])


def likeness(one: set[str], other: set[str]) -> float:
    """The cosine of two sets of terms. One shared word is chance, unless it is all that either has."""
    shared = len(one & other)
    return shared / math.sqrt(len(one) * len(other)) if shared > 1 or (shared and one == other) else 0.0
