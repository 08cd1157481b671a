"""The opening lines of a place, as a prompt shows them.

A stored prompt has only a caption for each excerpt. The code is put under it whenever an agent is given the prompt.
"""

import re
from collections.abc import Callable, Iterator, Sequence

from remit.domain.delegation.packet import (
    ANCHORS_HEADING,
    PACKET_HEADING,
    Excerpt,
    holds_packet,
    packet_id_in,
    unforged,
)
from remit.domain.delegation.place_marks import Lines, digest_of
from remit.domain.markdown import inline_code, verbatim
from remit.domain.ranking.kinds import FileKind, kind_of
from remit.domain.ranking.survey import Place
from remit.domain.secrets import mask_keeping_lines
from remit.domain.text import escaped
from remit.domain.values import Value

ROWS = (40, 24, 24)
"""How many lines are shown of the likeliest place, of the second and of the third."""
MIN_ROWS = 3
WORTH_SHOWING = 0.05
"""The probability below which only the likeliest place is shown."""
MAX_LINE_LENGTH = 160
LONG_DOCSTRING = 5
CHANGED_SINCE = "They have changed since, so read them there."

_LINES_READ = 200
_LENGTH_READ = 2_000
_MASKED_BEYOND = 4
_BLOCK = r"(?P<fence>`{3,}|~{3,})\r?\n(?s:.*?)\n(?P=fence)(?=\r?$)"
_CAPTION = r"`.* lines? \d+(?:-\d+)?, (?:at commit [0-9a-f]{12}|with uncommitted changes)"


class Row(Value, frozen=True):
    """One line of an excerpt, with the number of the last line that it stands for."""

    number: int
    text: str


class Opening(Value, frozen=True):
    """All of a place that a prompt may show."""

    place: Place
    commit: str | None
    rows: tuple[Row, ...]

    def excerpt(self) -> Excerpt:
        place, digest = self.place, digest_of([row.text for row in self.rows])
        return Excerpt(place.path, place.name, place.line, self.rows[-1].number, self.commit, digest)

    @property
    def size(self) -> int:
        """The bytes that its code adds to a prompt."""
        return len(_block(self.rows).encode()) + 1

    def cut_to(self, count: int) -> "Opening":
        rows = list(self.rows[:count])
        while len(rows) > 1 and not rows[-1].text.strip():
            rows.pop()
        return Opening(self.place, self.commit, tuple(rows))


def openings_of(
    places: Sequence[Place], read: Callable[[str], Lines | None], commit_of: Callable[[str], str | None]
) -> tuple[Opening, ...]:
    """The openings of the likeliest places, with no line shown twice. A test is shown only if it leads."""
    found: list[Opening] = []
    for rank, place in enumerate(places):
        if len(found) == len(ROWS) or (rank and place.probability < WORTH_SHOWING):
            break
        if rank and kind_of(place.path) is FileKind.TEST:
            continue
        if rows := _rows(read(place.path) or (), place.line, place.end_line, ROWS[len(found)]):
            same_file = (each for each in found if each.place.path == place.path)
            if not any(each.place.line <= rows[-1].number and place.line <= each.rows[-1].number for each in same_file):
                found.append(Opening(place, commit_of(place.path), rows).cut_to(len(rows)))
    return tuple(found)


def first_rows(openings: Sequence[Opening], count: int) -> list[Opening]:
    """Keep `count` lines in all, the likeliest place's first. A place with room for next to nothing is left out."""
    kept = []
    for opening in openings:
        if count >= min(MIN_ROWS, len(opening.rows)):
            kept.append(opening.cut_to(count))
        count -= len(opening.rows)
    return kept


def caption(excerpt: Excerpt) -> str:
    version = f"at commit {excerpt.commit[:12]}" if excerpt.commit else "with uncommitted changes"
    lines = span(excerpt.line, excerpt.end_line)
    return unforged(f"{inline_code(excerpt.name)} in {inline_code(excerpt.path)}, {lines}, {version}")


def span(line: int, end_line: int) -> str:
    return f"line {line}" if line == end_line else f"lines {line}-{end_line}"


def with_code(prompt: str, excerpts: Sequence[Excerpt], read: Callable[[str], Lines | None]) -> str:
    """Put code under the captions of a stored prompt. Lines that are not as the packet saw them are left out."""

    def again(excerpt: Excerpt) -> str:
        rows = _rows(read(excerpt.path) or (), excerpt.line, excerpt.end_line, max(ROWS))
        return _block(rows) if digest_of([row.text for row in rows]) == excerpt.digest else CHANGED_SINCE

    if not (code := {caption(excerpt): again(excerpt) for excerpt in excerpts}):
        return prompt
    captions = "|".join(map(re.escape, code))
    return _at_captions(prompt, captions, lambda found: found[0] if found["code"] else f"{found[0]}\n{code[found[0]]}")


def without_code(text: str) -> str:
    """Take the code out of a prompt that comes back as a task, which is stored."""
    return _at_captions(text, _CAPTION, lambda found: found["caption"]) if holds_packet(text) else text


def _at_captions(prompt: str, captions: str, change: Callable[[re.Match[str]], str]) -> str:
    """Change each caption, which is matched with any code under it.

    A quoted task is matched whole, so that no line in it is taken for a caption. What comes before the packet is
    read apart, since its fences need not pair up.
    """
    quoted, code = _BLOCK.replace("fence", "quote"), rf"(?P<code>\r?\n{_BLOCK})?"
    pattern = re.compile(rf"(?m)^{quoted}|^(?P<caption>{captions})(?=\r?$){code}")
    name = packet_id_in(prompt)
    parts = prompt.partition(f"{PACKET_HEADING} {name}" if name else ANCHORS_HEADING)
    return "".join(pattern.sub(lambda found: change(found) if found["caption"] else found[0], part) for part in parts)


def _block(rows: Sequence[Row]) -> str:
    return verbatim("\n".join(row.text for row in rows))


def _rows(lines: Lines, first: int, last: int, count: int) -> tuple[Row, ...]:
    """Mask more than is shown, and before any line is cut, so that no secret is missed for being cut short."""
    window = [line[:_LENGTH_READ] for line in lines[first - 1 : first - 1 + _LINES_READ]]
    rows = [row for row in _without_docstring(window, first) if row.number <= last][:count]
    if not rows:
        return ()
    needed = window[: rows[-1].number - first + 1 + _MASKED_BEYOND]
    opens_a_key = any("-----BEGIN" in line for line in needed)
    masked = mask_keeping_lines("\n".join(window if opens_a_key else needed)).split("\n")
    return tuple(Row(row.number, row.text or _as_text(masked[row.number - first])) for row in rows)


def _without_docstring(window: Lines, first: int) -> Iterator[Row]:
    """Number the lines, with no text yet. One row of Remit's own words stands for the middle of a long docstring."""
    quotes = [index for index, line in enumerate(window) if '"""' in line][:2]
    start, end = quotes if len(quotes) == 2 and _opens_a_docstring(window, quotes[0]) else (0, 0)
    for index in range(len(window)):
        if end - start < LONG_DOCSTRING or not start + 1 < index < end:
            yield Row(first + index, "")
        elif index == end - 1:
            indent = window[start][: window[start].index('"""')].rstrip("r")[:MAX_LINE_LENGTH]
            yield Row(first + index, f"{indent}[{span(first + start + 2, first + index)} left out]")


def _opens_a_docstring(window: Lines, index: int) -> bool:
    line = window[index]
    is_first = index > 0 and window[index - 1].rstrip().endswith(":")
    return is_first and line.lstrip(" \t").startswith(('"""', 'r"""')) and line.count('"""') == 1


def _as_text(line: str) -> str:
    text = unforged(escaped(line))
    return text if len(text) <= MAX_LINE_LENGTH else f"{text[:MAX_LINE_LENGTH]}…"
