"""Reading the stack traces in a task, as the common runtimes and test runners print them."""

import re

from remit.domain.ranking.words import WORD
from remit.domain.values import Value

MAX_FRAMES = 200
MAX_LINE_LENGTH = 500

_PYTHON = (
    r"""(?<![^\s"])([^\s"]+\.pyx?)"""
    r"""(?:(?:", line |:)(\d{1,9})(?:[,:]? in |\s*$)| in (?=\w+\())([\w.]*)"""
)
"""A frame of Python, IPython or pytest. An old IPython gives no line."""
_OTHER = r"(?<![\w@~./\\-])([\w@~./\\-]+\.\w+):(?:line )?(\d{1,9})"


class Frame(Value, frozen=True):
    path: str
    line: int
    """0 if it is not given."""
    words: frozenset[str]
    """Those that are printed with it, of which one is the function's name."""


def frames_in(text: str) -> list[Frame]:
    """The frames of a text, innermost first. Python prints that one last."""
    lines = [line[:MAX_LINE_LENGTH] for line in text.splitlines()]
    if ".py" in text and (" in " in text or '", line' in text):
        likely = (line for line in reversed(lines) if " in " in line or '", line' in line)
        found = (match.groups("") for line in likely if (match := re.search(_PYTHON, line)))
        if frames := [Frame(path, int(line or 0), frozenset(WORD.findall(name))) for path, line, name in found]:
            return frames[:MAX_FRAMES]
    frames = []
    for above, line in zip(["", *lines], lines, strict=False):
        if line[:1].isspace() and ":" in line and len(frames) < MAX_FRAMES and (match := re.search(_OTHER, line)):
            beside = WORD.findall(f"{line[: match.start()]} {line[match.end() :]}")
            is_named_above = all(word == "at" or word[0].isdigit() for word in beside)  # As Go and Rust do.
            frames.append(Frame(match[1], int(match[2]), frozenset(WORD.findall(above) if is_named_above else beside)))
    return frames
