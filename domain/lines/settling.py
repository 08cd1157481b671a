"""Whether a fit is evidence enough that a hunk stands there, and for which of its lines."""

from collections.abc import Callable, Iterator, Sequence
from itertools import dropwhile, pairwise, takewhile
from typing import NamedTuple

from remit.domain.lines.alignment import LONG_MATCH, Fit, Match, fits
from remit.domain.lines.differences import MAX_ISLAND
from remit.domain.lines.spelling import COMMON, GONE, REPEATED, UNIQUE, Alphabet, Spelled

ENOUGH_TO_FIT = 1.3
CLEAR_LEAD = 0.3


class Found(NamedTuple):
    """Where a hunk's added lines stand, each by its index in the hunk."""

    places: dict[int, int]
    settled: set[int]
    """Those that can be no other line of the same text."""
    gap: int
    """Where its removed lines stood."""


def settle(
    hunk: Spelled,
    file: str,
    alphabet: Alphabet,
    is_ruled_out: Callable[[int, int], bool],
    commit_at: Callable[[int], object],
) -> Found | None:
    """Find a hunk in a file. `is_ruled_out` takes an added line's index in the hunk, and a place in the file."""
    weights = [alphabet.weights[letter] for letter in hunk.letters]

    def own_lines(match: Match) -> list[int]:
        """The added lines of a match, less those that git shows to be others. A common one follows the rest."""
        added = range(max(match.start, hunk.added.start), min(match.start + match.length, hunk.added.stop))
        barred = {i for i in added if is_ruled_out(i, i + match.shift)}
        if not barred:
            return list(added)
        if not any(weights[i] > COMMON for i in added if i not in barred):
            return [] if any(weights[i] > COMMON for i in added) else [i for i in added if i not in barred]
        return [i for i in added if i not in barred or weights[i] < UNIQUE]

    def weigh(match: Match) -> float:
        neighbours = (i for i in match.indexes if i not in hunk.added)
        return sum(weights[i] for i in (*neighbours, *own_lines(match)))

    if hunk.added and not any(hunk.letters[index] in file for index in hunk.added):
        return None
    if (fit := _chosen(fits(hunk.letters, file, weigh, hunk.place), hunk)) is None:
        return None
    if not hunk.added:
        return _gap_in(fit, hunk)
    places, settled = dict[int, int](), set[int]()
    doubtful = set(_overlaps(fit, hunk.added, lambda index: hunk.letters[index] in alphabet.closers))
    rows = [(row, [index for match in row for index in own_lines(match)]) for row in _rows(fit)]
    commits = {commit_at(i + row[0].shift) for row, own in rows if len(rows) > 1 for i in own if weights[i] == UNIQUE}
    for row, own in rows:
        shift, taken = row[0].shift, set(places.values()) if doubtful else ()
        new = {i: i + shift for i in own if i not in places and i + shift not in taken}
        with_unique = [i for i in own if (commit := commit_at(i + shift)) and commit in commits]
        is_cut_off = row[0] is not fit.matches[0]
        # A brace is the hunk's if git has it in a commit with the unique lines, and what parts them in another.
        # An idiom is not, since git also takes one that a rewrite repeats for the old one.
        is_bare = with_unique == own and {weights[i] for i in own} == {COMMON}
        was_cut_later = is_cut_off and is_bare and commit_at(row[0].at - 1) not in commits
        if is_cut_off and not was_cut_later and hunk.letters[row[0].start] in alphabet.closers:
            doubtful.update(takewhile(lambda i: weights[i] == COMMON, row[0].indexes))  # It may close another's block.
        is_borne_out = any(weights[i] == REPEATED for i in with_unique)
        sure = [i for i in own if i not in doubtful]
        if was_cut_later or _is_settled(hunk, row, sure, weights, is_borne_out=is_borne_out):
            places |= new
            settled |= new.keys() - doubtful
    return Found(places, settled, min(places.values())) if places else None


def _chosen(found: Sequence[Fit], hunk: Spelled) -> Fit | None:
    """The best fit, if it is good enough. Of several that are as good, only the hunk's position can choose one."""
    if not found:
        return None
    best = found[0]
    is_whole = best.matches[0].length == len(hunk.letters)
    has_neighbours = len(hunk.letters) - len(hunk.added) >= 2
    if best.score < ENOUGH_TO_FIT and not (is_whole and (has_neighbours or best.score >= UNIQUE)):
        return None
    rivals = [each for each in found if each.score > best.score - CLEAR_LEAD]
    if len(rivals) == 1:
        return best
    if (place := hunk.place) is None:
        return None
    (near, nearest), (far, _), *_ = sorted((abs(x.matches[0].shift - place), x) for x in rivals)
    return nearest if 2 * near < far else None


def _gap_in(fit: Fit, hunk: Spelled) -> Found | None:
    """Find where a hunk that only removed lines did so: its neighbours now touch."""
    cut = hunk.added.start
    for match in fit.matches:
        if match.start < cut < match.start + match.length:
            return Found({}, set(), cut + match.shift)
    return None


def _overlaps(fit: Fit, added: range, is_closer: Callable[[int], bool]) -> Iterator[int]:
    """The lines beside someone else's change that could as well be part of it, such as the blank after a block.

    A closing brace stays with the lines above it.
    """
    for first, second in pairwise(fit.matches):
        end = first.start + first.length
        overlap = max(end - second.start, first.at + first.length - second.at)
        if second.start >= end and end - overlap in added and second.start + overlap - 1 in added:
            continue  # Some of the hunk was taken out. Whichever of the equal lines is left, it is the hunk's.
        yield from dropwhile(is_closer, range(end - overlap, end))
        yield from (index for index in range(second.start, second.start + overlap) if index >= end)


def _rows(fit: Fit) -> list[list[Match]]:
    """Join the matches between which a single line was changed in place."""
    rows: list[list[Match]] = []
    for match in fit.matches:
        if rows and (last := rows[-1][-1]).shift == match.shift and match.start == last.start + last.length + 1:
            rows[-1].append(match)
        else:
            rows.append([match])
    return rows


def _is_settled(
    hunk: Spelled, row: Sequence[Match], own: Sequence[int], weights: Sequence[float], *, is_borne_out: bool
) -> bool:
    """Whether a row's added lines are more than chance: by their words, by their number, or by their neighbours."""
    worth = [weights[index] for index in own]
    if max(worth, default=0) >= GONE or worth.count(REPEATED) >= LONG_MATCH:
        return True
    start, end = row[0].start, row[-1].start + row[-1].length
    above, below = sum(weights[start : hunk.added.start]), sum(weights[hunk.added.stop : end])
    if above and below:
        return True
    is_whole = start <= hunk.added.start and hunk.added.stop <= end
    return above + below >= GONE and REPEATED in worth and (is_whole or is_borne_out or len(own) > MAX_ISLAND)
