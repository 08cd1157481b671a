"""Quoting other people's text in Markdown, so that it cannot pass for Remit's own."""

import re

from remit.domain.text import escaped_line


def verbatim(text: str) -> str:
    """Put text in a code block that none of its lines can close, so that it cannot pass for what stands around it."""
    fences = (mark * max(3, _longest(rf"(?m)(?:^|\r) {{0,3}}({mark}+)", text) + 1) for mark in "`~")
    fence = min(fences, key=len)
    return f"{fence}\n{text}\n{fence}"


def inline_code(text: str) -> str:
    """Put text in a code span that it cannot leave, on one line and with what is unprintable escaped."""
    return code_span(escaped_line(text))


def code_span(line: str) -> str:
    ticks = "`" * (_longest("`+", line) + 1)
    padding = " " if "`" in line else ""
    return f"{ticks}{padding}{line}{padding}{ticks}"


def _longest(pattern: str, text: str) -> int:
    return max(map(len, re.findall(pattern, text)), default=0)
