"""Text as search terms. `parseHTTPDates` is found by its whole name, and by parse, http and date."""

import re
from functools import lru_cache

import Stemmer

MAX_WORD = 80
_SEPARATORS = bytes(byte if byte > 127 or chr(byte).isalnum() or chr(byte) == "_" else 32 for byte in range(256))
_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
# Chinese and Japanese have no spaces, so each character is a term.
_FOREIGN_PART = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W_\u3040-\u30ff\u3400-\u9fff]+")
_STOP_WORDS = """
    a about after all also am an and any are as at be because been before being but by can could did do does doing
    for from had has have he her here his how i if in into is it its just me more my no not of on only or other our
    out over same she should so some such than that the their them then there these they this those through to too
    up us very was we were what when where which while who why will with would you your
"""
STOP_WORDS = frozenset(_STOP_WORDS.split())


def words(text: bytes) -> list[bytes]:
    return text.translate(_SEPARATORS).split()


def terms(text: str) -> list[str]:
    return [term for word in words(text.encode(errors="replace")) for term in word_terms(word)]


def part_terms(text: str) -> list[str]:
    """In order, and without the terms of whole names."""
    return [term for word in words(text.encode(errors="replace")) for term in _split(word)[0]]


def word_terms(word: bytes) -> tuple[str, ...]:
    parts, whole = _split(word)
    return (*parts, whole) if whole else parts


@lru_cache(maxsize=50_000)
def _split(word: bytes) -> tuple[tuple[str, ...], str]:
    text = word.decode(errors="ignore")
    if text.isascii() and len(text) > MAX_WORD:
        return (), ""
    parts = [part.lower() for part in (_PART if text.isascii() else _FOREIGN_PART).findall(text)]
    kept = tuple(_stem(part) for part in parts if part not in STOP_WORDS and (len(part) > 1 or not part.isascii()))
    return kept, _stem("".join(parts)) if len(parts) > 1 and text.isascii() else ""


@lru_cache(maxsize=50_000)
def _stem(word: str) -> str:
    # A stemmer must not be shared between threads, and making one costs little.
    return Stemmer.Stemmer("english", 0).stemWord(word)
