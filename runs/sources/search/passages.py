"""Cuts a document into passages that start at a definition or a heading where they can."""

from collections.abc import Iterator, Sequence

SHORTEST = 15
LONGEST = 50


def cut(lines: Sequence[bytes], definition_lines: Sequence[int]) -> Iterator[tuple[int, int]]:
    """Each passage's first and last line."""
    start = 1
    for boundary in (*(_with_preamble(lines, line) for line in definition_lines), len(lines) + 1):
        length = boundary - start
        if length >= SHORTEST or (boundary > len(lines) and length > 0):
            pieces = -(-length // LONGEST)
            for piece in range(pieces):
                yield start + length * piece // pieces, start + length * (piece + 1) // pieces - 1
            start = boundary


def _with_preamble(lines: Sequence[bytes], line: int) -> int:
    """Decorators and comments belong to the definition below them."""
    limit = max(line - SHORTEST, 1)
    while line > limit and lines[line - 2].lstrip().startswith((b"@", b"#", b"//", b"/*", b"*")):
        line -= 1
    return line
