"""Which edit wrote each line of a file. Where the record does not settle that, none did."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence

from remit.domain.instants import Instant, elapsed
from remit.domain.lines.digests import LineKey, is_wordy, split_digests
from remit.domain.lines.events import LinesWritten
from remit.domain.lines.history import BlamedFile, FileCommit
from remit.domain.lines.rewinding import Rewinder

COPY_S = 5.0

MadeOn = Callable[[LinesWritten, str], bool]
"""Whether a commit is known to have been made on the branch of an edit."""

_Place = tuple[str, str | None]


def authors(
    file: BlamedFile,
    history: Sequence[FileCommit],
    edits: Sequence[LinesWritten],
    keys: Iterable[LineKey],
    made_on: MadeOn,
) -> list[LinesWritten | None]:
    """Give each line its edit. Commits and edits come newest first."""
    rewinder = Rewinder(file, history, keys)
    claims: list[dict[_Place, LinesWritten]] = [{} for _ in file.lines]
    """For each line, the edit that wrote it in each worktree and branch."""
    lost, places = Counter[_Place](), set[_Place]()
    moved: dict[int, list[LinesWritten]] = defaultdict(list)
    for edit in _without_copies(edits):
        written, missing = rewinder.take_back(edit)
        places.add(place := _place(edit))
        for number in written:  # Only a presumed edit leaves its lines for an earlier one to find.
            claims[number][place] = edit
        for hunk, indexes in missing:
            shared = rewinder.find_today(edit, hunk, indexes) if len(places) > 1 else []
            for number in (number for number in shared if claims[number]):
                claims[number].setdefault(place, edit)
            lost[place] += len(indexes) - len(shared)
            for number in rewinder.find_moved(edit, hunk, indexes):
                moved[number].append(edit)
    for number, (edit, *others) in moved.items():
        if not claims[number] and all(each.writer == edit.writer for each in others):
            claims[number][_place(edit)] = edit

    found: dict[str | None, Counter[_Place]] = defaultdict(Counter)
    for commit, claim in zip(file.commit_ids, claims, strict=True):
        found[commit].update(claim.keys())

    def among(rivals: dict[_Place, LinesWritten], commit: str | None) -> LinesWritten | None:
        """Choose among agents that wrote one line in different places, of which only one came here.

        It is the one on whose branch the commit was made, or else the one whose work is most like the commit.
        """
        known = [x for x in rivals.values() if (made_on(x, commit) if commit else x.site.worktree == file.worktree)]
        if len(known) == 1:
            return known[0]
        likeness = Counter({place: found[commit][place] - lost[place] for place in rivals})
        (best, most), (_, second) = likeness.most_common(2)
        return rivals[best] if most > second else None

    return [
        among(claim, commit) if len(claim) > 1 else next(iter(claim.values()), None)
        for commit, claim in zip(file.commit_ids, claims, strict=True)
    ]


def first_lines(file: BlamedFile) -> list[str]:
    """What is left of the lines with which a file came into git, or all of them if it has yet to."""
    counts = Counter(filter(None, file.commits))
    first = min(counts, key=lambda commit: (commit.authored, -counts[commit]), default=None)
    return [line for line, commit in zip(file.lines, file.commits, strict=True) if commit == first and is_wordy(line)]


def was_renamed_from(
    file: BlamedFile, own: Sequence[LinesWritten], edits: Sequence[LinesWritten], keys: Iterable[LineKey]
) -> bool:
    """Whether a file that is gone, and had these edits, became this one where git could not see it.

    That is before its first commit, or inside a squash. As for git, each must hold half of the other's lines.
    Those that its `own` edits have removed since are not held against it.
    """
    hunks = [hunk for edit in edits for hunk in edit.hunks]
    seen = {digest for hunk in hunks for digest in split_digests(hunk.above + hunk.added + hunk.below)}
    kept = Counter(split_digests("".join(hunk.added for hunk in hunks)))
    kept -= Counter(split_digests("".join(hunk.removed for hunk in hunks)))
    kept -= Counter(split_digests("".join(hunk.removed for edit in own for hunk in edit.hunks)))
    first = first_lines(file)
    return any(
        2 * len(seen.intersection(key.digests(first))) >= len(set(first)) > 0
        and 2 * len(kept.keys() & key.digests(file.lines)) >= len(kept)
        for key in keys
    )


def _without_copies(edits: Sequence[LinesWritten]) -> Iterator[LinesWritten]:
    """A program may run one hook from several of its settings files, and each records the edit."""
    seen: dict[object, Instant] = {}
    for edit in edits:
        later = seen.get(same := (edit.writer, edit.site.worktree, edit.hunks))
        seen[same] = edit.site.began_at
        if later is None or elapsed(edit.site.began_at, later) > COPY_S:
            yield edit


def _place(edit: LinesWritten) -> _Place:
    return edit.site.worktree, edit.site.branch
