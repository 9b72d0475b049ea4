"""What paths say: which files a question names, and which files seldom hold an answer."""

import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from runs.sources.search.query import Query

SIDELINED = 0.7
# Each kind of file ranks lower unless the question's first line holds one of its words.
_KINDS = {
    "test spec": r"(?:^|/)(?:(?:tests|__tests__|specs?|testdata|benchmarks)/|test_|conftest)|[._](?:test|spec)\.",
    "schema column proto": r"(?:^|/)migrat(?:e|ions)/\d|_pb2\.|\.pb\.|[._]generated\.",
    "locale translat language": r"\.pot?$|(?:^|/)(?:locales?|translations)/",
    "vendor depend": r"(?:^|/)(?:_?vendor|third_party|dist)/|\.min\.|\.(?:map|svg|lock)$|-lock\.|\.(?:dist|egg)-info/",
    "release change version": r"(?i)(?:^|/)(?:change(?:s|log)|history|news|releases?)(?:/|\.(?:md|rst|txt)$|$)",
}
_SEPARATOR = re.compile(r"[./\\]")
_PACKAGE_FILES = ("__init__", "index", "mod")


class Places:
    def __init__(self, paths: Sequence[str]) -> None:
        self._count = len(paths)
        self._kinds = {
            words: np.array([*map(bool, map(re.compile(kind).search, paths))], bool) for words, kind in _KINDS.items()
        }
        self._by_name: defaultdict[str, list[tuple[int, list[str]]]] = defaultdict(list)
        for number, path in enumerate(paths):
            parts = _SEPARATOR.split(path)
            module = parts[:-2] if parts[-2:-1] and parts[-2] in _PACKAGE_FILES else parts[:-1]
            for form in filter(None, (parts, module)):
                self._by_name["/".join(form[-2:])].append((number, form))

    def prior(self, query: Query) -> np.ndarray:
        headline = query.headline.lower()
        prior = np.ones(self._count)
        for words, members in self._kinds.items():
            if not any(word in headline for word in words.split()):
                prior[members] = SIDELINED
        return prior

    def mentioned(self, query: Query) -> np.ndarray:
        scores = np.zeros(self._count)
        for place in query.places:
            found = self._meant_by(place)
            scores[found] = np.maximum(scores[found], 1 / max(len(found), 1))
        return scores

    def in_traceback(self, query: Query) -> np.ndarray:
        """The nearer to where the error was raised, the higher."""
        scores = np.zeros(self._count)
        frames = dict.fromkeys(filter(None, (tuple(self._meant_by(frame, whole=True)) for frame in query.frames)))
        for depth, found in enumerate(frames, 1):
            scores[list(found)] += 1 / depth / len(found)
        return scores

    def _meant_by(self, place: str, whole: bool = False) -> list[int]:
        """The files whose path ends most like this one. `a.b.Name` means the module a.b, unless `whole`."""
        parts = _SEPARATOR.split(place)[-30:]
        for end in range(len(parts), len(parts) - 1 if whole else 1, -1):
            matches = {
                number: _shared_ending(form, parts[:end])
                for number, form in self._by_name.get("/".join(parts[max(end - 2, 0) : end]), [])
            }
            if matches:
                longest = max(matches.values())
                return [number for number, length in matches.items() if length == longest]
        return []


def _shared_ending(one: list[str], other: list[str]) -> int:
    pairs = list(zip(reversed(one), reversed(other), strict=False))
    return next((count for count, (a, b) in enumerate(pairs) if a != b), len(pairs))
