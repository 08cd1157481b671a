"""A file, or some of its lines, as a person names them."""

import re
from collections.abc import Callable

from remit.domain.refusals import Code, Refusal
from remit.domain.values import Value

_LINES = re.compile(r"(.+?)(?::L?|#L)([0-9]{1,12})(?:[-,–]L?([0-9]{1,12})|:[0-9]+)?:?", re.DOTALL)


class AskedLines(Value, frozen=True):
    path: str
    first: int | None = None
    last: int | None = None

    def within(self, count: int) -> range:
        """The indexes of the lines in a file of this length. A range may run past the end, as in `git blame`."""
        if self.first is None or self.last is None:
            return range(count)
        if not 1 <= self.first <= min(self.last, count):
            asked = f"line {self.first}" if self.first == self.last else f"lines {self.first} to {self.last}"
            message = f"{self.path!r} has no {asked}. Its last line is {count}."
            raise Refusal(Code.INVALID_INPUT, message, "Count from 1, and give the lower line first.", lines=count)
        return range(self.first - 1, min(self.last, count))


def asked_lines(typed: str, is_file: Callable[[str], bool]) -> AskedLines:
    """Read `PATH:12` or `PATH:12-20`, also as compilers and forges write them. A file of that whole name wins."""
    if (found := _LINES.fullmatch(typed)) is None or is_file(typed):
        return AskedLines(typed)
    return AskedLines(found[1], int(found[2]), int(found[3] or found[2]))
