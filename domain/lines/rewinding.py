"""Finding each edit's lines in a file, by taking the edits back one by one, from the newest.

Once the later edits are undone, an earlier one meets the file much as it left it, with the neighbours and the position
that it recorded. What differs is a person's work, which the alignment steps over.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import groupby, pairwise, takewhile

from remit.domain.lines.differences import MAX_ISLAND
from remit.domain.lines.digests import EDGE, LineKey
from remit.domain.lines.events import EditSite, Hunk, LinesWritten
from remit.domain.lines.history import BlamedFile, DatedCommit, FileCommit
from remit.domain.lines.settling import Found, settle
from remit.domain.lines.spelling import COMMON, GONE, REPEATED, UNIQUE, Alphabet, Spelled

MIN_MOVED = 3
"""A block that has left its neighbours is known by so many lines that stand nowhere else in the file."""
_NOWHERE = -1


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
        """By line, who removed it, and from between which others. A neighbour that was not seen may be any."""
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

    def find_moved(self, edit: LinesWritten, hunk: Spelled, indexes: Sequence[int]) -> Iterator[int]:
        """Find blocks of a hunk's lines that stand elsewhere in the file today. Only their own words are evidence."""
        letters, weights = hunk.letters, self._alphabet.weights
        places = ((i, self._today.find(letters[i])) for i in indexes if weights[letters[i]] == UNIQUE)
        own = ((i, at) for i, at in places if not self._is_ruled_out(edit.site, hunk, i, at - 1))
        for shift, block in groupby(own, lambda each: each[1] - each[0]):
            if len(unique := [i for i, _ in block]) < MIN_MOVED:
                continue
            closers = takewhile(lambda i: letters[i] in self._alphabet.closers, range(unique[-1] + 1, hunk.added.stop))
            whole = (*range(unique[0], unique[-1] + 1), *closers)
            yield from (i + shift - 1 for i in whole if self._today[i + shift : i + shift + 1] == letters[i])

    def _undo(self, edit: LinesWritten, hunks: Sequence[tuple[Spelled, Found | None]]) -> None:
        dropped = {place for _, found in hunks if found for place in found.places.values()}
        for (upper, first), (lower, second) in pairwise((hunk, found) for hunk, found in hunks if found):
            if upper.is_rewrite or lower.is_rewrite:
                self._doubt(range(max(first.places.values(), default=first.gap - 1) + 1, second.gap))
        restored = {found.gap: hunk.removed for hunk, found in hunks if found and hunk.removed}
        for start, end in reversed(_slices(dropped, restored)):
            letters = restored.get(start, "")
            self._letters = self._letters[:start] + letters + self._letters[end:]
            self._numbers[start:end] = [_NOWHERE] * len(letters)
        for hunk in (hunk for hunk, found in hunks if not found):
            before = [hunk.letters[: hunk.added.start][-1:], *hunk.removed, hunk.letters[hunk.added.stop :][:1]]
            for index, letter in enumerate(hunk.removed):
                self._removals[letter].append((edit.site, set(before[index]), set(before[index + 2])))

    def _doubt(self, island: range) -> None:
        """Give nobody a few common lines amid a rewrite. They may have been kept, or have come out the same again."""
        if len(island) <= 2 * MAX_ISLAND and all(self._alphabet.weights[self._letters[i]] <= REPEATED for i in island):
            for place in island:
                self._numbers[place] = _NOWHERE

    def _find(self, edit: LinesWritten, hunk: Spelled, letters: str, numbers: Sequence[int]) -> Found | None:
        def is_ruled_out(index: int, at: int) -> bool:
            return numbers[at] != _NOWHERE and self._is_ruled_out(edit.site, hunk, index, numbers[at])

        def commit_at(at: int) -> DatedCommit | None:
            return None if numbers[at] == _NOWHERE else self._file.commits[numbers[at]]

        found = settle(hunk, letters, self._alphabet, is_ruled_out, commit_at) if hunk.letters else None
        return None if found and not hunk.added and self._still_stands(hunk.removed, letters, found.gap) else found

    def _still_stands(self, removed: str, letters: str, gap: int) -> bool:
        """Whether a removal never came here, and its neighbours only seem to touch since blocks end alike."""
        beside = set(letters[max(0, gap - 2 * len(removed)) : gap + 2 * len(removed)])
        standing = [each in beside for each in removed if self._alphabet.weights[each] in (UNIQUE, GONE)]
        return 2 * sum(standing) > len(standing)

    def _is_ruled_out(self, site: EditSite, hunk: Spelled, index: int, number: int) -> bool:
        """Whether a line cannot be the one that an edit added: it is older, is elsewhere, or was typed again."""
        commit, letter = self._file.commits[number], hunk.letters[index]
        if commit.is_older_than(site) if commit else site.worktree != self._file.worktree and not self._file.is_merging:
            return True
        if letter not in self._removals or (weight := self._alphabet.weights[letter]) == COMMON:
            return False
        above, below = hunk.letters[index - 1 : index], hunk.letters[index + 1 : index + 2]
        is_same_line = any if weight == UNIQUE else all
        return any(
            is_same_line((above in aboves or not (above and aboves), below in belows or not (below and belows)))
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


def _slices(dropped: set[int], restored: Collection[int]) -> list[tuple[int, int]]:
    """Group the places of an undoing into slices to replace. Restored lines begin a slice, which may be empty."""
    slices: list[tuple[int, int]] = []
    for place in sorted(dropped.union(restored)):
        start = slices.pop()[0] if slices and slices[-1][1] == place and place not in restored else place
        slices.append((start, place + (place in dropped)))
    return slices
