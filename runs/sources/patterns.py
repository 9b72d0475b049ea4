"""Users' and models' regular expressions run on RE2, which takes linear time whatever the pattern."""

from typing import Any

import re2


def compile_pattern(pattern: str, ignore_case: bool = True, by_line: bool = False) -> Any:
    options = re2.Options()
    options.case_sensitive = not ignore_case
    options.log_errors = False
    options.never_nl = by_line
    try:
        return re2.compile(f"(?m){pattern}" if by_line else pattern, options)
    except re2.error as error:
        raise ValueError(f"“{pattern}” is not a valid pattern: {error.args[0].decode(errors='replace')}") from None
