"""Globs as RE2 patterns, by the rules of .gitignore."""

import re

_TOKEN = re.compile(r"(?<![^/])\*\*(?:/|$)|\\.|\[[^\[\]]+\]|.")
_BRACES = re.compile(r"\{([^{}]*)\}")


def glob_pattern(glob: str) -> str:
    """For a whole path. A glob with no slash matches at any depth."""
    return ("" if "/" in glob else "(?:.*/)?") + "".join(map(_translate, _TOKEN.findall(glob.removeprefix("/"))))


def expand_braces(glob: str) -> list[str]:
    """`*.{js,ts}` is two globs. Only the first two pairs of braces count, which bounds how many come of one."""
    globs = [glob]
    for match in reversed(list(_BRACES.finditer(glob))[:2]):
        globs = [one[: match.start()] + choice + one[match.end() :] for one in globs for choice in match[1].split(",")]
    return globs


def _translate(token: str) -> str:
    if token.startswith("*"):
        return "(?:.*/)?" if token.endswith("/") else ".*" if token == "**" else "[^/]*"
    if token.startswith("[") and len(token) > 1:
        return token.replace("[!", "[^")
    return "[^/]" if token == "?" else re.escape(token[-1])
