"""What a question offers to search by: weighted terms, identifiers, paths and traceback frames."""

import math
import re
from collections import Counter
from dataclasses import dataclass

from runs.sources.search.terms import STOP_WORDS, terms

MAX_CHARACTERS = 20_000
MAX_TERMS = 300
HEADLINE_WEIGHT = 3
SENTENCE_WEIGHT = 1.5
FRAME_WEIGHT = 0.3
PLAIN_WORD_WEIGHT = 0.25
_IDENTIFIER = re.compile(r"([`.]?)\b([A-Za-z_]\w{1,79})\b(\(?)", re.ASCII)
_COMPOUND = re.compile(r"_|[a-z\d][A-Z]|[A-Z]{2}[a-z]")
_PLACE = re.compile(r"(?<![\w-])[\w-]++(?:[./\\][\w-]++)++")
_PYTHON_FRAME = re.compile(r'^.{0,8}File "([^"\n]{1,300})", line \d+.*(?:\n[ \t]+(?!\s|File ").*)?', re.MULTILINE)
_OTHER_FRAME = re.compile(r"^[ \t]+(?:at .{0,200}?)?([\w./\\-]{1,300}+):\d+.*", re.MULTILINE)
_URL = re.compile(r"https?://\S+")


@dataclass(frozen=True)
class Query:
    prose: str  # The question without its frames and links.
    headline: str
    terms: dict[str, float]
    headline_terms: dict[str, float]
    names: dict[str, float]  # Identifiers as written.
    places: list[str]  # What may be a path or a module.
    frames: list[str]  # Paths, innermost first.

    @property
    def is_short(self) -> bool:
        return len(self.terms) <= 10


def parse_query(text: str) -> Query:
    """The first line counts most, as a title does, then sentences. Pasted code and frames mostly name bystanders."""
    text = text.strip()[:MAX_CHARACTERS].encode(errors="replace").decode().replace("\r", "")
    frames = _PYTHON_FRAME.findall(text)[::-1] + _OTHER_FRAME.findall(text)
    unframed = _OTHER_FRAME.sub("", _PYTHON_FRAME.sub("", text))
    prose = _URL.sub("", unframed).strip() or text
    headline = prose.partition("\n")[0]
    counts = Counter(terms(prose) + terms(headline) * (HEADLINE_WEIGHT - 1))
    weights = dict.fromkeys(terms(text), FRAME_WEIGHT) | {term: 1 + math.log(count) for term, count in counts.items()}
    for term in set(terms(" ".join([headline, *filter(_is_sentence, prose.split("\n"))]))):
        weights[term] *= SENTENCE_WEIGHT
    names = _names(prose) | {name: weight * 2 for name, weight in _names(headline).items()}
    return Query(
        prose=prose,
        headline=headline,
        terms=_heaviest(weights),
        headline_terms=_heaviest(dict.fromkeys(terms(headline), 1)),
        names=_heaviest(names),
        places=_PLACE.findall(unframed)[:MAX_TERMS],
        frames=frames[:MAX_TERMS],
    )


def _is_sentence(line: str) -> bool:
    return sum(word in STOP_WORDS for word in line.lower().split()) >= 2


def _names(text: str) -> dict[str, float]:
    """A word is more surely a name if it is compound, quoted, dotted or called."""
    names: dict[str, float] = {}
    for before, name, after in _IDENTIFIER.findall(text):
        is_code = before or after or _COMPOUND.search(name)
        if is_code or name.lower() not in STOP_WORDS:
            names[name] = max(names.get(name, 0), 1 if is_code else PLAIN_WORD_WEIGHT)
    return names


def _heaviest(weights: dict[str, float]) -> dict[str, float]:
    return dict(sorted(weights.items(), key=lambda item: -item[1])[:MAX_TERMS])
