"""Definitions and headings, found by their shape, so that no language needs a parser and broken code still has some."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from runs.sources.manifest import ISSUE

PROSE = (".md", ".markdown", ".mdx", ".rst", ".txt", ".adoc", ".org", ".pdf", ".docx")
_MODIFIER = (
    r"(?:export|default|declare|pub(?:\(\w+\))?|public|private|protected|internal|static|abstract|final|sealed"
    r"|async|unsafe|override|open|data|inline|virtual|extern|typedef|local|suspend)"
)
_KEYWORD = r"(?:defp?|defmodule|class|function\*?|func|fun|fn|struct|enum|interface|trait|impl|module|record|type)"
_PYTHON = re.compile(
    r"^(?:[ \t]*(?:async def|def|class) +(\w+) *[(:\[]|([A-Za-z_]\w*)(?:: [^=\n]{1,80})? ?=(?!=))", re.MULTILINE
)
_DECLARED = (
    rf"[ \t]*(?:{_MODIFIER} +){{0,4}}{_KEYWORD} +(?:\([^)\n]{{1,80}}\) *|self\.)?([A-Za-z_$][\w$]*)"
    r"|(?:export +)?(?:const|let|var|#define) +([A-Za-z_$][\w$]*)"
)
# A name, arguments and an opening brace: a function or method in C, Java, JavaScript and their kin.
_BRACED = (
    r"[ \t]*+(?!(?:if|for|while|switch|catch|else|return|new|do|match|function)\b)"
    r"(?:[\w:<>\[\],?]{1,60}+[ *&]++){0,6}([A-Za-z_~][\w:]{0,80}+)\([^;(){}\n]{0,200}+\)[^;=(){}\n]{0,60}+\n?[ \t]*+\{"
)
_CODE = re.compile(rf"^(?:{_DECLARED}|{_BRACED})", re.MULTILINE)
_HEADING = re.compile(r"^(?:```(?s:.*?)(?:^```|\Z)|#{1,6} +(\S.*)|(\w.*)\n(?:={3,}|-{3,}|~{3,})$)", re.MULTILINE)


class Definition(NamedTuple):
    line: int
    name: str


def definitions(path: str, text: str) -> Iterator[Definition]:
    pattern = _PYTHON if path.endswith((".py", ".pyi")) else _HEADING if is_prose(path) else _CODE
    line, position = 1, 0
    for match in pattern.finditer(text):
        if match.lastindex:
            line += text.count("\n", position, match.start())
            position = match.start()
            yield Definition(line, match[match.lastindex])


def is_prose(path: str) -> bool:
    return path.lower().endswith(PROSE) or path.startswith(ISSUE)
