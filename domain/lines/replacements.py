"""The passages that a replacement of one string by another changes, and those of a patch."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from remit.domain.lines.differences import MAX_ISLAND, Changed, changed_stretches
from remit.domain.lines.digests import lines_of
from remit.domain.lines.edits import Passage, between, excerpt, passages


class Replacement(NamedTuple):
    old: str
    new: str
    everywhere: bool = False


class PatchHunk(NamedTuple):
    marked: Sequence[str]
    """Its lines, each after a space, a plus or a minus."""
    line: int | None = None
    """How many lines stand above it afterwards."""


def applied(before: str, replacements: Iterable[Replacement]) -> list[list[Passage]] | None:
    """What each replacement in turn changes in a text. None if one does not apply."""
    found, before = [], _unix(before)
    for each in replacements:
        old, new = _unix(each.old), _unix(each.new)
        if old not in before or (before and not old):
            return None
        after = before.replace(old, new, -1 if each.everywhere else 1)
        is_single = not each.everywhere or before.count(old) == 1
        found.append(_within(before, after, before.find(old), len(old)) if is_single else between(before, after))
        before = after
    return found


def led_to(after: str | None, replacements: Sequence[Replacement]) -> list[list[Passage]]:
    """The same, from the text that they left. One whose place is in doubt there keeps only its own words."""
    found, after = [], after and _unix(after)
    for each in reversed(replacements):
        old, new = _unix(each.old), _unix(each.new)
        if after and new and after.count(new) == 1:
            before = after.replace(new, old)
            found.append(_within(before, after, after.find(new), len(old)))
            after = before
        else:
            olds, news = lines_of(old), lines_of(new)
            found.append(excerpt(olds, news, changed_stretches(olds, news), None))
    return found[::-1]


def patched(hunks: Iterable[PatchHunk], after: str | None = None, *, ignore_space: bool = False) -> list[Passage]:
    """The passages of a patch. A hunk that fits one place of the file `after` it gets its neighbours from there."""
    found, file = [], lines_of(after or "")
    for marked, line in hunks:
        old, new, stretches = _sides(marked, ignore_space)
        if (at := _only_place(new, file)) is None:
            found += excerpt(old, new, stretches, line)
        else:
            found += passages(
                old, file, (each._replace(start=each.start + at, end=each.end + at) for each in stretches)
            )
    return found


def _sides(marked: Sequence[str], ignore_space: bool) -> tuple[list[str], list[str], list[Changed]]:
    """Split a hunk. Lines that it takes out and puts back in are no change, unless they are a few amid new ones."""
    old, new, stretches, from_old, from_new = list[str](), list[str](), [], 0, 0
    for line in (*(each for each in marked if not each.startswith("\\")), " "):
        mark, text = line[:1], line[1:].strip() if ignore_space else line[1:].removesuffix("\r")
        if mark in ("+", "-"):
            (new if mark == "+" else old).append(text)
            continue
        changed = changed_stretches(old[from_old:], new[from_new:])
        stretches += _moved(changed if ignore_space else _joined(changed), from_old, from_new)
        old.append(text)
        new.append(text)
        from_old, from_new = len(old), len(new)
    return old[:-1], new[:-1], stretches


def _joined(stretches: Iterable[Changed], is_unique: Callable[[int], bool] = lambda index: False) -> list[Changed]:
    """Join the parts of a block that was written anew, across the few lines that came out the same."""
    joined: list[Changed] = []
    for each in stretches:
        if joined and _is_one_rewrite(joined[-1], each) and not any(map(is_unique, range(joined[-1].end, each.start))):
            each = each._replace(old_start=joined[-1].old_start, start=joined.pop().start)
        joined.append(each)
    return joined


def _is_one_rewrite(upper: Changed, lower: Changed) -> bool:
    kept = lower.start - upper.end
    removed, added = lower.old_end - upper.old_start - kept, lower.end - upper.start - kept
    return kept <= MAX_ISLAND and removed > 0 and added > 0 and removed + added > 4


def _only_place(lines: Sequence[str], file: Sequence[str]) -> int | None:
    part, whole = ("".join(f"\n{line.strip()}" for line in each) + "\n" for each in (lines, file))
    at = whole.find(part)
    return whole.count("\n", 0, at) if lines and at >= 0 and at == whole.rfind(part) else None


def _within(before: str, after: str, start: int, length: int) -> list[Passage]:
    """Compare only the lines that a replacement touches, so that its own anchor says which brace is the new one."""
    old, new = lines_of(before), lines_of(after)
    above, rest = before.count("\n", 0, start), before[start + length :]
    ends_lines = all(text[: len(text) - len(rest)][-1:] in ("", "\n") for text in (before, after))
    below = max(0, len(lines_of(rest)) - (not ends_lines))
    stretches = changed_stretches(old[above : len(old) - below], new[above : len(new) - below])
    return passages(old, new, _joined(_moved(stretches, above, above), lambda index: new.count(new[index]) == 1))


def _moved(stretches: Iterable[Changed], old_by: int, by: int) -> list[Changed]:
    return [
        Changed(each.old_start + old_by, each.old_end + old_by, each.start + by, each.end + by) for each in stretches
    ]


def _unix(text: str) -> str:
    return text.removeprefix("\ufeff").replace("\r\n", "\n")
