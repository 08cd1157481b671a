"""Reading the question with which an agent ends its turn, as models really write it."""

import re
from collections.abc import Iterator

from remit.domain.text import uncoloured

MAX_QUESTION_BYTES = 4_000
HOW_TO_ASK = (
    "If you cannot go on without a decision that only the owner can make, stop, and end your last message with a line "
    "that starts with `QUESTION:`, followed by what you need to know. Your work is kept, and goes on with the answer. "
    "Otherwise write no such line."
)
# Markup, a bullet or a number may come first, but no quotation mark, and no backtick that takes in the question too.
_LABEL = re.compile(
    r"[^\w>\"'“‘«`|]{0,12}(?:\d{1,2}[.)][^\w>\"'“‘«`]{1,8})?_{0,2}(?P<code>`)?(?P<word>questions?)(?: \d{1,2})?"
    r"(?: for (?:the )?(?:owner|you))?(?(code)(?=:?`))[*_`]{0,3}\s?(?:[:：](?:[*_`]{1,3}(?=\s|$))?|$)",
    re.IGNORECASE,
)
_NEXT_PART = re.compile(
    r"#{1,6} |[\W\d_]{0,16}(?:(?:outcome|deviations|findings)[*_`]{0,3}:|remit\W+dlg)", re.IGNORECASE
)
_OWN_ANSWER = re.compile(r"(?:^|\? )[\W_]{0,8}(?:answer|a)[*_]{0,3}:", re.IGNORECASE | re.MULTILINE)
_NOTHING = re.compile(
    r"[\W_]*(?:none|nothing|n/?a|no(?: \w+)? questions?|no\W*$|$)\b[^?\n]*(?:\n|$)|[\W_]*$", re.IGNORECASE
)
_FENCE = re.compile(r"\s*(`{3,}|~{3,})[^`]*$")


def question_in(message: str, prompt: str) -> str | None:
    """Give all that the agent asks. A line in a quotation, or one that repeats a line of its prompt, asks nothing."""
    given = {line.strip() for line in prompt.splitlines()}
    asked: list[tuple[bool, list[str]]] = []
    is_open = False
    for line, is_quoted in _lines(uncoloured(message)):
        label = None if is_quoted or line.strip() in given else _LABEL.match(line)
        if label:
            asked.append((label["word"].isupper(), [line[label.end() :]]))
        elif is_open := is_open and (is_quoted or not _NEXT_PART.match(line)):
            asked[-1][1].append(line)
        is_open = is_open or label is not None
    texts = ((is_capitals, "\n".join(lines).strip()) for is_capitals, lines in asked)
    whole = "\n\n".join(text for is_capitals, text in texts if _asks(text, is_capitals=is_capitals))
    return whole.encode()[:MAX_QUESTION_BYTES].decode(errors="ignore") or None


def _asks(text: str, *, is_capitals: bool) -> bool:
    """In other letters the label is an ordinary word, so it must lead to a question that is left open."""
    return not _NOTHING.match(text) and (is_capitals or ("?" in text and not _OWN_ANSWER.search(text)))


def _lines(text: str) -> Iterator[tuple[str, bool]]:
    """Each line, and whether it is in a block of code."""
    opened = ""
    for line in text.splitlines():
        fence = found[1] if (found := _FENCE.match(line)) else ""
        yield line, bool(opened or fence)
        opened = ("" if fence.startswith(opened) else opened) if opened else fence
