"""A project's files, or its Python functions, as rows."""

import ast
import warnings
from collections.abc import Iterator
from typing import Literal

from runs.refusal import BadInput
from runs.sources.browsing import matching_paths
from runs.sources.contents import Contents, split_lines
from runs.sources.item_files import Reading, Row
from runs.sources.item_files.rows import distinct

Unit = Literal["files", "functions"]
Function = ast.FunctionDef | ast.AsyncFunctionDef
FILES_AT_ONCE = 200


def project_rows(contents: Contents, unit: Unit, glob: str, reading: Reading) -> Iterator[Row]:
    paths = [path for path in matching_paths(contents, glob) if unit == "files" or path.endswith(".py")]
    if skipped := list(contents.manifest.skipped):
        reading.notes.append(f"The snapshot left out {len(skipped):,} paths, such as {', '.join(skipped[:3])}.")
    if not paths:
        raise BadInput(f"No {'Python ' * (unit == 'functions')}file of the project matches “{glob or '*'}”.")
    for start in range(0, len(paths), FILES_AT_ONCE):
        some = paths[start : start + FILES_AT_ONCE]
        for path, data in zip(some, contents.read_all(some, remember=False), strict=True):
            if unit == "files":
                yield Row(path, {"id": path, "file": path, "text": data.decode()})
            else:
                yield from _function_rows(path, data.decode(), reading)


def _function_rows(path: str, text: str, reading: Reading) -> Iterator[Row]:
    try:
        with warnings.catch_warnings(action="ignore"):
            functions = list(_functions(ast.parse(text)))
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        reading.notes.append(f"{path} was left out, because it does not parse: {error}.")
        return
    lines = split_lines(text)
    for name, (_, node) in zip(distinct(name for name, _ in functions), functions, strict=True):
        first = min(part.lineno for part in (node, *node.decorator_list))
        source = "\n".join(lines[first - 1 : node.end_lineno])
        yield Row(f"{path}, line {first}", {"id": f"{path}::{name}", "file": path, "line": first, "text": source})


def _functions(parent: ast.AST, prefix: str = "") -> Iterator[tuple[str, Function]]:
    """Functions and methods. One that is defined inside another is part of that one's text."""
    for node in ast.iter_child_nodes(parent):
        if isinstance(node, Function):
            yield prefix + node.name, node
        elif not isinstance(node, ast.expr):
            yield from _functions(node, f"{prefix}{node.name}." if isinstance(node, ast.ClassDef) else prefix)
