"""Which files show that a gate can see, and that a test was red first."""

import re
from collections.abc import Sequence

from remit.domain.ranking.kinds import FileKind, kind_of

BROKEN = b')( Remit broke this file, to see whether the gate notices. "\n'
"""A syntax error in every language that Remit knows."""
_INLINE_TEST = re.compile(r"^\+[ \t]*(?:#\[(?:\w+::)*test\b|#\[cfg\(test\)\]|>>> |///[ \t]*assert|test \")", re.M)


def sources_among(paths: Sequence[str]) -> Sequence[str]:
    """What to break in a block: its source code, or if it has none, all that is no test."""
    sources = [path for path in paths if kind_of(path) is FileKind.SOURCE]
    return sources or [path for path in paths if kind_of(path) is not FileKind.TEST] or paths


def tests_among(paths: Sequence[str]) -> list[str]:
    return [path for path in paths if kind_of(path) is FileKind.TEST]


def adds_inline_test(diff: str) -> bool:
    """Rust's tests and Python's doctests stand in the source file, and cannot be applied without the fix."""
    return _INLINE_TEST.search(diff) is not None
