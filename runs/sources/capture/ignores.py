""".gitignore files, nested as git nests them."""

from dataclasses import dataclass

import re2

from runs.refusal import BadInput
from runs.sources.globs import glob_pattern

ALWAYS_SKIPPED = {".git", ".hg", ".svn", "node_modules", "__pycache__"}
MAX_BYTES = 200_000


@dataclass(frozen=True)
class _Rule:
    ignores: bool
    only_folders: bool


class _Rules:
    """One file's rules, matched all at once. Users upload them, so they run on RE2."""

    def __init__(self, text: str) -> None:
        options = re2.Options()
        options.log_errors, options.max_mem = False, 64 * 2**20
        self._patterns = re2.Set.FullMatchSet(options)
        self._rules = []
        for line in text.splitlines():
            glob = line.removeprefix("!").rstrip(" ")
            glob += " " if glob.endswith("\\") else ""
            if glob and not line.startswith("#"):
                try:
                    self._patterns.Add(glob_pattern(glob.removesuffix("/")))
                except re2.error:  # Git too passes over a line that it cannot parse.
                    continue
                self._rules.append(_Rule(not line.startswith("!"), glob.endswith("/")))
        self._patterns.Compile()

    def verdict(self, path: str) -> bool | None:
        matched = (self._rules[n] for n in sorted(self._patterns.Match(path.removesuffix("/")) or [], reverse=True))
        return next((rule.ignores for rule in matched if path.endswith("/") or not rule.only_folders), None)


class Ignores:
    def __init__(self) -> None:
        self.root = ""  # The way from the top of the repository to the folder that paths are relative to.
        self._by_folder: dict[str, list[_Rules]] = {}

    def add(self, folder: str, gitignore: bytes) -> None:
        if len(gitignore) > MAX_BYTES:
            raise BadInput(f"{folder}.gitignore is larger than {MAX_BYTES // 1000} kB.")
        rules = _Rules(gitignore.decode("utf-8-sig", errors="replace"))
        self._by_folder.setdefault(self.root + folder, []).insert(0, rules)

    def match(self, path: str) -> bool:
        """The nearest file's last matching rule decides. A folder's path ends in a slash."""
        path = self.root + path
        end = len(path)
        while end:
            end = path.rfind("/", 0, end - 1) + 1
            for rules in self._by_folder.get(path[:end], []):
                if (ignored := rules.verdict(path[end:])) is not None:
                    return ignored
        return False
