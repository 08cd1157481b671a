"""An edit in plain text, as a tool shows it, and the event that keeps only its digests."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from remit.domain.lines.differences import Changed, changed_stretches
from remit.domain.lines.digests import DIGESTED, EDGE, LineKey, is_wordy, lines_of
from remit.domain.lines.events import EditSite, Hunk, LinesWritten, Writer
from remit.domain.values import Value

NEIGHBOURS = 4
"""How many lines are kept on each side of a change."""
MAX_SAMPLES = 8
MAX_DIGESTS = 10_000
"""In one event, which so stays near 100 kB. A larger change of one file is generated, and is not recorded."""


class Passage(Value, frozen=True):
    """One changed stretch with its neighbours: a `Hunk` before it is digested."""

    line: int | None
    above: Sequence[str]
    removed: Sequence[str]
    added: Sequence[str]
    below: Sequence[str]


class FileEdit(Value, frozen=True):
    file: str
    """An absolute path, with symlinks resolved."""
    passages: Sequence[Passage] = ()
    content: str | None = None
    """All that a tool wrote, in place of passages, where it does not say what the file held before."""
    presumed: bool = False
    """Some of the lines that count as added may have been there already."""


class Overwrite(Value, frozen=True):
    """A tool is about to replace all that a file holds."""

    file: str
    content: str


def between(old: str, new: str) -> list[Passage]:
    """The passages in which two versions of a whole file differ."""
    olds, news = lines_of(old), lines_of(new)
    return passages(olds, news, changed_stretches(olds, news))


def after_digests(old: Sequence[str], new: str, key: LineKey) -> list[Passage]:
    """The same, where only the digests of the old version are known. A line that it lost stays a digest."""
    news = [line.strip() for line in lines_of(new)]
    texts = dict(zip(key.digests(news), news, strict=True))
    olds = [texts.get(digest, DIGESTED + digest) for digest in old]
    return passages(olds, news, changed_stretches(olds, news))


def passages(old: Sequence[str], new: Sequence[str], stretches: Iterable[Changed]) -> list[Passage]:
    """Give the stretches of a whole file their neighbours."""
    edged = [EDGE, *new, EDGE]
    return [replace(each, line=line) for each, line in _with_neighbours(old, edged, stretches, shift=1)]


def excerpt(old: Sequence[str], new: Sequence[str], stretches: Iterable[Changed], line: int | None) -> list[Passage]:
    """The same for a part of a file, above which stand `line` lines if that is known."""
    found = _with_neighbours(old, new, stretches, shift=0)
    return [each if line is None else replace(each, line=line + start) for each, start in found]


def _with_neighbours(
    old: Sequence[str], new: Sequence[str], stretches: Iterable[Changed], shift: int
) -> Iterable[tuple[Passage, int]]:
    for each in stretches:
        start, end = each.start + shift, each.end + shift
        above, below = new[max(0, start - NEIGHBOURS) : start], new[end : end + NEIGHBOURS]
        yield Passage(None, above, old[each.old_start : each.old_end], new[start:end], below), each.start


def digested(
    edit: FileEdit, brain_id: str, clone_id: str, writer: Writer, site: EditSite, key: LineKey
) -> LinesWritten | None:
    """Leave only the digests of an edit. None if it changed nothing, or is past the limit."""
    parts = [(each.above, each.removed, each.added, each.below) for each in edit.passages]
    if not 0 < sum(len(lines) for part in parts for lines in part) <= MAX_DIGESTS:
        return None
    if any(EDGE in line for each in edit.passages for line in each.added):  # The file is binary.
        return None
    hunks = tuple(
        Hunk(each.line, *("".join(key.digests(lines)) for lines in part))
        for each, part in zip(edit.passages, parts, strict=True)
    )
    added = [line for each in edit.passages for line in each.added]
    samples = "".join(sampled(key, added, min(MAX_SAMPLES, 2 + len(added) // 10)))
    where = (brain_id, clone_id, edit.file.removeprefix(f"{site.worktree}/"))
    return LinesWritten(*where, writer, site, key.key_id, hunks, samples, edit.presumed, at=site.began_at)


def sampled(key: LineKey, lines: Iterable[str], count: int) -> list[str]:
    """The lowest digests of these lines. Texts that share most of their lines are likely to share these."""
    return sorted(set(key.digests(filter(is_wordy, lines))))[:count]
