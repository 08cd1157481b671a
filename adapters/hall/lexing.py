"""A program that finds the syntax of texts with Pygments, which is a set of regular expressions.

They can take any time on what an agent wrote, and nothing stops one inside a thread. So they run here, under a timer.
It reads pairs of a file name and a text as JSON, and prints each text's spans as a line, for as long as it has time.
"""

import json
import signal
import sys
import time
from itertools import groupby

from pygments.lexers import find_lexer_class_for_filename
from pygments.token import Comment, Keyword, Literal, Name, Operator, String

TEXT_CPU_S = 0.75
TOTAL_CPU_S = 1.5
# The first that holds a token names its class in review.css.
_CLASSES = (
    (Comment.Preproc, "k"),
    (Comment, "c"),
    (String, "s"),
    (Literal.Number, "n"),
    (Keyword.Constant, "n"),
    (Keyword.Type, "t"),
    (Keyword, "k"),
    (Operator.Word, "k"),
    *((each, "f") for each in (Name.Function, Name.Class, Name.Decorator, Name.Attribute)),
    *((each, "t") for each in (Name.Builtin, Name.Tag, Name.Exception)),
)


def spans_of(name: str, text: str) -> list[tuple[str, int]]:
    """Give the class and length of each stretch of the text, or none if it cannot be told."""
    lexer = find_lexer_class_for_filename(name)
    tokens = [(kind, value) for _, kind, value in lexer().get_tokens_unprocessed(text)] if lexer else []
    if "".join(value for _, value in tokens) != text:
        return []
    classes = {kind: next((css for family, css in _CLASSES if kind in family), "") for kind, _ in set(tokens)}
    return [(css, sum(len(value) for _, value in run)) for css, run in groupby(tokens, lambda token: classes[token[0]])]


def main() -> None:
    signal.signal(signal.SIGPROF, signal.default_int_handler)
    for name, text in json.load(sys.stdin):
        if time.process_time() > TOTAL_CPU_S:
            return
        try:
            signal.setitimer(signal.ITIMER_PROF, TEXT_CPU_S)
            spans = spans_of(name, text)
            signal.setitimer(signal.ITIMER_PROF, 0)
        except (KeyboardInterrupt, Exception):
            signal.setitimer(signal.ITIMER_PROF, 0)
            spans = []
        print(json.dumps(spans), flush=True)


if __name__ == "__main__":
    main()
