"""Finding each edit's lines in a file, by taking the edits back one by one, from the newest.

Once the later edits are undone, an earlier one meets the file much as it left it, with the neighbours and the position
that it recorded. What differs is a person's work, which the alignment steps over.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import dropwhile, pairwise
from typing import NamedTuple

from remit.domain.lines.alignment import Fit, Match, fits
from remit.domain.lines.digests import EDGE, LineKey, closes_a_block, is_wordy, split_digests
from remit.domain.lines.events import EditSite, Hunk, LinesWritten
from remit.domain.lines.history import BlamedFile, DatedCommit, FileCommit

UNIQUE, REPEATED, COMMON = 1.0, 0.4, 0.15
"""What a line is worth as evidence: one with words that stands once in the file, or more often, or one with none."""
GONE, AT_EDGE = 0.7, 0.5
"""The same for a line that is no longer in the file, and for the file's start or end."""
ENOUGH_TO_FIT = 1.3
CLEAR_LEAD = 0.3
MAX_ISLAND = 3

_FIRST_LETTER = 0x10000
_NOWHERE = -1


class Spelled(NamedTuple):
    """A hunk, with one letter for each line."""

    letters: str
    """The lines above, those added and those below."""
    added: range
    removed: str
    line: int | None


class Found(NamedTuple):
    """Where a hunk's added lines stand, each by its index in the hunk."""

    places: dict[int, int]
    settled: set[int]
    """Those that can be no other line of the same text."""
    gap: int
    """Where its removed lines stood."""


class Alphabet(dict[str, str]):
    """The letter of each line's digest. A line of the file has the same letter under every key."""

    def __init__(self, lines: Sequence[str], keys: Iterable[LineKey]) -> None:
        counts = Counter(line.strip() for line in lines)
        self.of_text = {text: chr(_FIRST_LETTER + index) for index, text in enumerate(counts)}
        self.weights = defaultdict[str, float](lambda: GONE)
        for text, count in counts.items():
            self.weights[self.of_text[text]] = COMMON if not is_wordy(text) else UNIQUE if count == 1 else REPEATED
        self.weights[self.of_text[EDGE]] = AT_EDGE
        self.closers = {self.of_text[text] for text in counts if closes_a_block(text)}
        self._keys = list(keys)
        for key in self._keys:
            self.update(zip(key.digests(counts), self.of_text.values(), strict=True))

    def __missing__(self, digest: str) -> str:
        return self.setdefault(digest, chr(min(_FIRST_LETTER + len(self), 0x10FFFF)))

    def spell(self, digests: str) -> str:
        return "".join(map(self.__getitem__, split_digests(digests)))

    def letters_of(self, text: str) -> set[str]:
        return {self[key.digests([text])[0]] for key in self._keys}


class Rewinder:
    """A file that edits are taken back from. Its first and last line are the edges."""

    def __init__(self, file: BlamedFile, history: Sequence[FileCommit], keys: Iterable[LineKey]) -> None:
        """`history` has the newest commit first."""
        lines = [EDGE, *file.lines, EDGE]
        self._file, self._alphabet = file, Alphabet(lines, keys)
        self._today = self._letters = "".join(self._alphabet.of_text[line.strip()] for line in lines)
        self._numbers_today = [_NOWHERE, *range(len(file.lines)), _NOWHERE]
        self._numbers = list(self._numbers_today)
        self._ages = {each.dated.commit: age for age, each in enumerate(history)}
        self._removals: dict[str, list[tuple[DatedCommit | EditSite, set[str], set[str]]]] = defaultdict(list)
        """By line, who removed it, and from between which others."""
        for commit in history:
            for each in commit.removals:
                if letter := self._alphabet.of_text.get(each.line.strip()):
                    neighbours = self._alphabet.letters_of(each.above), self._alphabet.letters_of(each.below)
                    self._removals[letter].append((commit.dated, *neighbours))

    def spelled(self, hunk: Hunk) -> Spelled:
        above, added, below, removed = map(self._alphabet.spell, (hunk.above, hunk.added, hunk.below, hunk.removed))
        return Spelled(above + added + below, range(len(above), len(above) + len(added)), removed, hunk.line)

    def take_back(self, edit: LinesWritten) -> tuple[list[int], list[tuple[Spelled, list[int]]]]:
        """Undo an edit. Gives the lines of the file that it wrote, and each hunk with the lines that were not found."""
        hunks = [self.spelled(hunk) for hunk in edit.hunks]
        found = [self._find(edit, hunk, self._letters, self._numbers) for hunk in hunks]
        written = [self._numbers[each.places[index]] for each in found if each for index in each.settled]
        missing = [
            (hunk, [index for index in hunk.added if not each or index not in each.places])
            for hunk, each in zip(hunks, found, strict=True)
        ]
        if not edit.presumed:
            self._undo(edit, list(zip(hunks, found, strict=True)))
        return [number for number in written if number != _NOWHERE], [each for each in missing if each[1]]

    def find_today(self, edit: LinesWritten, hunk: Spelled, indexes: Sequence[int]) -> list[int]:
        """Find some lines of a hunk in the file as it is, where a later edit may have been given them."""
        if not any(self._alphabet.weights[hunk.letters[index]] in (UNIQUE, REPEATED) for index in indexes):
            return []
        found = self._find(edit, hunk, self._today, self._numbers_today)
        return [found.places[index] - 1 for index in indexes if index in found.settled] if found else []

    def _undo(self, edit: LinesWritten, hunks: Sequence[tuple[Spelled, Found | None]]) -> None:
        dropped = {place for _, found in hunks if found for place in found.places.values()}
        for first, second in pairwise(found for hunk, found in hunks if found and found.places):
            self._doubt(range(max(first.places.values()) + 1, min(second.places.values())))
        restored = {found.gap: hunk.removed for hunk, found in hunks if found and hunk.removed}
        for start, end in reversed(_slices(dropped, restored)):
            letters = restored.get(start, "")
            self._letters = self._letters[:start] + letters + self._letters[end:]
            self._numbers[start:end] = [_NOWHERE] * len(letters)
        for hunk in (hunk for hunk, found in hunks if not found):
            before = f"{hunk.letters[: hunk.added.start][-1:] or ' '}{hunk.removed}{hunk.letters[hunk.added.stop :]} "
            for index, letter in enumerate(hunk.removed):
                self._removals[letter].append((edit.site, {before[index]}, {before[index + 2]}))

    def _doubt(self, island: range) -> None:
        """Give nobody a few common lines amid a rewrite. They may have been kept, or have come out the same again."""
        if len(island) <= MAX_ISLAND and all(self._alphabet.weights[self._letters[i]] <= REPEATED for i in island):
            for place in island:
                self._numbers[place] = _NOWHERE

    def _find(self, edit: LinesWritten, hunk: Spelled, letters: str, numbers: Sequence[int]) -> Found | None:
        weights = [self._alphabet.weights[letter] for letter in hunk.letters]

        def own_lines(match: Match) -> list[int]:
            """The added lines of a match, less those that git shows to be others. A common one follows the rest."""
            added = range(max(match.start, hunk.added.start), min(match.start + match.length, hunk.added.stop))
            barred = {i for i in added if self._is_ruled_out(edit.site, hunk, i, numbers[i + match.shift])}
            if not barred:
                return list(added)
            if not any(weights[i] > COMMON for i in added if i not in barred):
                return [] if any(weights[i] > COMMON for i in added) else [i for i in added if i not in barred]
            return [i for i in added if i not in barred or weights[i] < UNIQUE]

        def weigh(match: Match) -> float:
            neighbours = (i for i in match.indexes if i not in hunk.added)
            return sum(weights[i] for i in (*neighbours, *own_lines(match)))

        if hunk.added and not any(hunk.letters[index] in letters for index in hunk.added):
            return None
        if (fit := _chosen(fits(hunk.letters, letters, weigh), hunk)) is None:
            return None
        if not hunk.added:
            return _gap_in(fit, hunk)
        places, settled = dict[int, int](), set[int]()
        doubtful = set(_overlaps(fit, lambda index: hunk.letters[index] in self._alphabet.closers))
        for match in fit.matches:
            own = own_lines(match)
            taken = set(places.values()) if doubtful else ()
            new = {i: i + match.shift for i in own if i not in places and i + match.shift not in taken}
            if _is_settled(hunk, match, [weights[i] for i in own if i not in doubtful]):
                places |= new
                settled |= new.keys() - doubtful
        return Found(places, settled, min(places.values())) if places else None

    def _is_ruled_out(self, site: EditSite, hunk: Spelled, index: int, number: int) -> bool:
        """Whether a line cannot be the one that an edit added: it is older, is elsewhere, or was typed again."""
        if number == _NOWHERE:
            return False
        commit, letter = self._file.commits[number], hunk.letters[index]
        if commit.is_older_than(site) if commit else site.worktree != self._file.worktree and not self._file.is_merging:
            return True
        if letter not in self._removals or (weight := self._alphabet.weights[letter]) == COMMON:
            return False
        above, below = hunk.letters[index - 1 : index], hunk.letters[index + 1 : index + 2]
        is_same_line = any if weight == UNIQUE else all
        return any(
            is_same_line((above in aboves or not above, below in belows or not below))
            for remover, aboves, belows in self._removals[letter]
            if self._comes_between(site, remover, commit)
        )

    def _comes_between(self, site: EditSite, remover: DatedCommit | EditSite, commit: DatedCommit | None) -> bool:
        """Whether a commit or a later edit took a line out after this edit, and before `commit` brought it."""
        if isinstance(remover, EditSite):
            is_same_place = (remover.worktree, remover.branch) == (site.worktree, site.branch)
            return is_same_place and not (commit and commit.was_begun_before(remover))
        if remover.was_begun_before(site):
            return False
        if commit is None:
            return True
        is_earlier = self._ages[remover.commit] > self._ages.get(commit.commit, len(self._ages))
        return is_earlier and remover.authored <= commit.authored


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
    if (line := hunk.line) is None:
        return None
    (near, nearest), (far, _), *_ = sorted((abs(hunk.added.start + x.matches[0].shift - 1 - line), x) for x in rivals)
    return nearest if 2 * near < far else None


def _gap_in(fit: Fit, hunk: Spelled) -> Found | None:
    """Find where a hunk that only removed lines did so: its neighbours now touch."""
    cut = hunk.added.start
    for match in fit.matches:
        if match.start < cut < match.start + match.length:
            return Found({}, set(), cut + match.shift)
    return None


def _overlaps(fit: Fit, is_closer: Callable[[int], bool]) -> Iterator[int]:
    """The lines beside someone else's change that could as well be part of it, such as the blank after a block.

    A closing brace stays with the lines above it.
    """
    for first, second in pairwise(fit.matches):
        end = first.start + first.length
        overlap = max(end - second.start, first.at + first.length - second.at)
        yield from dropwhile(is_closer, range(end - overlap, end))
        yield from (index for index in range(second.start, second.start + overlap) if index >= end)


def _is_settled(hunk: Spelled, match: Match, weights: Sequence[float]) -> bool:
    """Whether a match's added lines, of these weights, are more than chance: by their words, or by their neighbours."""
    if max(weights, default=0) >= GONE or (len(weights) > MAX_ISLAND and REPEATED in weights):
        return True
    sides = (match.start < hunk.added.start) + (match.start + match.length > hunk.added.stop)
    if any(weight > COMMON for weight in weights):
        return sides > 0
    return sides == 2


def _slices(dropped: set[int], restored: Collection[int]) -> list[tuple[int, int]]:
    """Group the places of an undoing into slices to replace. Restored lines begin a slice, which may be empty."""
    slices: list[tuple[int, int]] = []
    for place in sorted(dropped.union(restored)):
        start = slices.pop()[0] if slices and slices[-1][1] == place and place not in restored else place
        slices.append((start, place + (place in dropped)))
    return slices
