"""Reading each function of a file: where its text lies, which words its code uses, and what it calls."""

import re
from collections.abc import Mapping, Sequence

from remit.adapters.codemap.source_text import above_its_comment, without_comments, words_in
from remit.domain.ranking.tree import Definition, Function
from remit.domain.ranking.vocabulary import listed
from remit.domain.ranking.words import MAX_WORD_LENGTH, WORD, mark, marks_of
from remit.domain.values import Value

MAX_SCOPE_DEPTH = 6

_KINDS = ("function", "method", "extension")
_KEYWORDS = listed("if elif elsif else for while case catch except match switch try unless when rescue")
_CALL = re.compile(rb"\((\w+)")
"""For text that is read backwards. The search then stops only at brackets, and not at every word."""


class Body(Value, frozen=True):
    definition: Definition
    scope: str
    first: int
    last: int
    """With `first`, the slice of the file's lines that holds it and the comment above it."""


def bodies_of(lines: Sequence[bytes], definitions: Sequence[Definition]) -> list[Body]:
    """Find the outermost functions. Of several on one line only the first is taken, so no text is read twice."""
    bodies: list[Body] = []
    around: list[Definition] = []
    taken = 0
    for each in sorted(definitions, key=lambda each: (each.line, -each.end_line, each.kind in _KINDS)):
        while around and around[-1].end_line < each.end_line:
            around.pop()
        if each.kind not in _KINDS:
            around.append(each)
        elif taken < each.line <= len(lines):
            outers = (name for outer in around[-MAX_SCOPE_DEPTH:] for name in (outer.owner, outer.name))
            scope = ".".join(filter(None, (*outers, each.owner)))
            first, taken = above_its_comment(lines, each.line - 1, taken), min(each.end_line, len(lines))
            bodies.append(Body(each, scope, first, taken))
    return bodies


def read_function(body: Body, lines: Sequence[bytes], offsets: Mapping[int, int]) -> Function:
    """`offsets` says where in the file's sequence of terms a line begins."""
    name, code = body.definition.name, without_comments(lines[body.first : body.last])
    called = (word[::-1].decode() for word in set(_CALL.findall(code[::-1])) if len(word) <= MAX_WORD_LENGTH)
    return Function(
        name,
        body.scope,
        body.definition.line,
        body.definition.end_line,
        offsets[body.first],
        offsets[body.last],
        _marks(name),
        _marks(body.scope.rpartition(".")[2]),
        "".join(map(mark, dict.fromkeys(words_in([code])))),
        " ".join(sorted(word for word in called if word != name and word not in _KEYWORDS)),
    )


def _marks(name: str) -> str:
    return "".join(map(marks_of, WORD.findall(name)))
