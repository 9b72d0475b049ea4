""".gitignore files, nested as git nests them."""

from dataclasses import dataclass

from pathspec import GitIgnoreSpec

ALWAYS_SKIPPED = {".git", ".hg", ".svn", "node_modules", "__pycache__"}


@dataclass(frozen=True)
class Ignores:
    """The rules in force in one folder. Each set is kept with the folder that it is relative to."""

    rules: tuple[tuple[str, GitIgnoreSpec], ...] = ()

    def within(self, folder: str, gitignore: bytes) -> "Ignores":
        patterns = []
        for line in gitignore.decode("utf-8-sig", errors="replace").splitlines():
            try:
                patterns += GitIgnoreSpec.from_lines([line], backend="simple").patterns
            except ValueError:  # Git passes over a line that it cannot parse.
                continue
        return Ignores(((folder, GitIgnoreSpec(patterns)), *self.rules)) if patterns else self

    def match(self, path: str) -> bool:
        """A folder's path ends in a slash."""
        for folder, spec in self.rules:
            if (ignored := spec.check_file(path.removeprefix(folder)).include) is not None:
                return ignored
        return False
