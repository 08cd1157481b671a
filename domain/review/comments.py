"""Comments on a diff: quoting their lines, and finding what a later candidate changed there."""

from collections.abc import Sequence
from enum import StrEnum
from itertools import takewhile

from msgspec.structs import replace

from remit.domain.delegation.changes import ChangeStatus
from remit.domain.feedback.events import LineComment, Side
from remit.domain.feedback.messages import place_of
from remit.domain.landing.review import FileDiff
from remit.domain.limits import MAX_TEXT_BYTES, within
from remit.domain.refusals import Code, Refusal
from remit.domain.review.lines import DiffLine, Edit, LineKind, changes_in, edits_in, lines_of
from remit.domain.secrets import admit, mask
from remit.domain.values import Value

MAX_COMMENTS = 200
MAX_QUOTED_LINES = 12
MAX_QUOTED_CHARACTERS = 200
"""Of each line."""
MAX_FOLLOWED_LINES = 60
NEAR_LINES = 2
"""A change this near to a comment's lines is shown with it."""


class CommentFate(StrEnum):
    """What became of the place of a comment."""

    CHANGED = "changed"
    CHANGED_ELSEWHERE = "changed_elsewhere"
    """Only other lines of its file have."""
    UNCHANGED = "unchanged"
    DELETED = "deleted"
    UNKNOWN = "unknown"
    """Its commit has gone, or the change is binary or too long to read."""
    NOT_IN_DIFF = "not_in_diff"
    """An unsent comment names lines that its diff does not show."""


class FollowedComment(Value, frozen=True):
    comment: LineComment
    fate: CommentFate | None = None
    """None until there is a later candidate."""
    renamed_to: str | None = None
    lines: tuple[DiffLine, ...] = ()
    """What changed there."""
    more: int = 0
    """How many more lines that has."""


def admitted(comments: Sequence[LineComment]) -> list[LineComment]:
    """Mask the owner's comments, and order them as a diff is read."""
    within("review", len(comments), MAX_COMMENTS, "comments")
    within("review", sum(len(each.text.encode()) for each in comments), MAX_TEXT_BYTES)
    masked = (replace(each, text=admit(each.text, "comment").strip()) for each in comments)
    return sorted(masked, key=lambda each: (each.path, each.first, each.last, each.side))


def quoted(comment: LineComment, own: Sequence[FileDiff]) -> LineComment | None:
    """Add to a comment its lines, from the `own` diff of its commit. None if that diff does not show them."""
    file = next((each for each in own if each.path == comment.path), None)
    if file is None or not comment.first:
        return comment if file else None
    shown = {line.number(comment.side): line.text[1:] for line in lines_of(file.patch)}
    if comment.first not in shown or comment.last not in shown:
        return None
    texts = [text for number, text in shown.items() if number and comment.first <= number <= comment.last]
    whole = mask("\n".join(texts)).split("\n")  # Before it is cut, or the start of a secret would not look like one.
    cut = [text if len(text) <= MAX_QUOTED_CHARACTERS else f"{text[:MAX_QUOTED_CHARACTERS]}…" for text in whole]
    return replace(comment, snippet="\n".join(cut[:MAX_QUOTED_LINES] + ["…"] * (len(cut) > MAX_QUOTED_LINES)))


def not_in_diff(comment: LineComment) -> Refusal:
    message = f"A comment is on {place_of(comment)}, which the diff does not show. Nothing was sent."
    return Refusal(Code.INVALID_INPUT, message, "Go back, and move its text to a line of the diff or to the note.")


def follow(
    comment: LineComment, own: FileDiff | None, since: FileDiff | None, in_target: FileDiff | None
) -> FollowedComment:
    """Find what changed at a comment's place.

    Each diff is of its file: its commit's `own`, that from its commit `since`, and that between the two commits'
    bases. What a rebase brought `in_target` is no answer to the comment.
    """
    if since is None:
        return FollowedComment(comment, CommentFate.UNCHANGED)
    if since.status is ChangeStatus.DELETED:
        return FollowedComment(comment, CommentFate.DELETED)
    renamed_to = since.path if since.renamed_from else None
    if since.patch is None or since.added is None:
        return FollowedComment(comment, CommentFate.UNKNOWN, renamed_to)
    lines, theirs = lines_of(since.patch), lines_of(in_target.patch if in_target else None)
    brought = {tuple(changes_in(theirs[each.start : each.stop])) for each in edits_in(theirs)}
    edits = [each for each in edits_in(lines) if tuple(changes_in(lines[each.start : each.stop])) not in brought]
    place, is_whole = _in_commit(comment, own), not comment.first or since.status is ChangeStatus.ADDED
    near = [each for each in edits if is_whole or _distance(each.old, place) <= NEAR_LINES]
    if not near:
        return FollowedComment(comment, CommentFate.CHANGED_ELSEWHERE if edits else CommentFate.UNCHANGED, renamed_to)
    shown = _with_context(lines, near)
    return FollowedComment(
        comment, CommentFate.CHANGED, renamed_to, tuple(shown[:MAX_FOLLOWED_LINES]), len(shown[MAX_FOLLOWED_LINES:])
    )


def _in_commit(comment: LineComment, own: FileDiff | None) -> range:
    """Number a comment's lines as its commit does. Lines that it removed are where their replacement is."""
    lines = range(comment.first, comment.last + 1)
    if comment.side is Side.NEW or own is None:
        return lines
    diff = lines_of(own.patch)
    places = [each.new for each in edits_in(diff) if _distance(each.old, lines) < 0]
    places += (range(line.new, line.new + 1) for line in diff if line.new and line.old and line.old in lines)
    return range(min(each.start for each in places), max(each.stop for each in places)) if places else lines


def _distance(one: range, other: range) -> int:
    """Count the lines between two ranges. It is negative where they overlap."""
    return max(one.start - other.stop, other.start - one.stop)


def _with_context(lines: Sequence[DiffLine], edits: Sequence[Edit]) -> list[DiffLine]:
    wanted: set[int] = set()
    for each in edits:
        before, after = range(each.start - 1, -1, -1), range(each.stop, len(lines))
        around = (takewhile(lambda at: lines[at].kind is LineKind.SAME, way[:NEAR_LINES]) for way in (before, after))
        wanted.update(range(each.start, each.stop), *around)
    shown: list[DiffLine] = []
    for index in sorted(wanted):
        if shown and index - 1 not in wanted:
            shown.append(DiffLine(LineKind.HUNK, None, None, "…"))
        shown.append(lines[index])
    return shown
