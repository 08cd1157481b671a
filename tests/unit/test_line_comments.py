"""Numbering a diff's lines, quoting them, and finding what changed at a comment's place."""

from difflib import unified_diff

import pytest
from msgspec.structs import replace

from remit.domain.delegation.changes import ChangeStatus
from remit.domain.feedback.events import LineComment, Side
from remit.domain.landing.review import FileDiff
from remit.domain.refusals import Refusal
from remit.domain.review import comments
from remit.domain.review.lines import own_version, renumbered

BASE = [f"line {number}" for number in range(1, 41)]


def edited(lines, start, stop, *new):
    """With the lines from `start` up to `stop`, counted from 1, replaced."""
    return [*lines[: start - 1], *new, *lines[stop - 1 :]]


def diff(before, after, path="a.py"):
    patch = "".join(f"{line}\n" for line in list(unified_diff(before, after, lineterm=""))[2:])
    return FileDiff(path, ChangeStatus.MODIFIED, patch.count("\n+"), patch.count("\n-"), patch)


def comment(first, last=None, side=Side.NEW):
    return LineComment("a.py", side, first, last or first, "c1", "", "Why?")


WORK = edited(edited(BASE, 30, 33), 10, 11, "new 10", "new 11")
OWN = diff(BASE, WORK)


def test_a_merges_lines_are_numbered_as_on_the_branch_and_the_targets_own_not_at_all():
    def on_target(lines):
        return ["added above", *("theirs" if line == "line 8" else line for line in lines)]

    shown = diff(on_target(BASE), on_target(WORK), "renamed.py")
    numbers = {line.text: (line.old, line.new) for line in renumbered(shown, own_version(shown, [OWN]))}
    assert [numbers[text] for text in (" theirs", "+new 11", "-line 30")] == [(None, None), (None, 11), (30, None)]


@pytest.mark.parametrize(
    ("place", "snippet"),
    [
        (comment(10, 11), "new 10\nnew 11"),
        (comment(10, side=Side.OLD), "line 10"),
        (comment(0), ""),
        (comment(20), None),
    ],
)
def test_a_comment_quotes_the_lines_of_its_side(place, snippet):
    assert comments.quoted(place, [OWN]) == (None if snippet is None else replace(place, snippet=snippet))


def test_a_quote_is_masked_and_then_cut():
    lines = ["x" * 170 + " ghp_" + "aB3dE6gH9" * 4 + " " + "y" * 100, *BASE]
    first, *rest = comments.quoted(comment(1, 41), [diff([], lines)]).snippet.split("\n")
    assert ("aB3d" in first, first[-1], len(rest), rest[-1]) == (False, "…", comments.MAX_QUOTED_LINES, "…")


def test_too_many_comments_are_refused():
    with pytest.raises(Refusal, match="200 comments"):
        comments.admitted([comment(1)] * 201)


@pytest.mark.parametrize(
    ("place", "later", "fate", "changes"),
    [
        (comment(11), edited(WORK, 11, 12, "mended"), "changed", ["-new 11", "+mended"]),
        (comment(11), edited(WORK, 12, 12, "below"), "changed", ["+below"]),
        (comment(11), edited(WORK, 16, 17, "far"), "changed_elsewhere", []),
        (comment(11), edited(edited(WORK, 16, 17, "far"), 11, 12), "changed", ["-new 11"]),
        (comment(31, side=Side.OLD), edited(WORK, 31, 31, "line 31"), "changed", ["+line 31"]),
        (comment(10, side=Side.OLD), edited(WORK, 31, 31, "line 31"), "changed_elsewhere", []),
        (comment(0), edited(WORK, 1, 1, "top"), "changed", ["+top"]),
    ],
)
def test_a_comment_shows_the_changes_at_its_place_alone(place, later, fate, changes):
    followed = comments.follow(place, OWN, diff(WORK, later), None)
    assert (followed.fate, [line.text for line in followed.lines if line.is_change]) == (fate, changes)


def test_what_a_rebase_brought_is_no_answer():
    rebased, target = edited(WORK, 13, 14, "theirs"), edited(BASE, 12, 13, "theirs")
    assert comments.follow(comment(11), OWN, diff(WORK, rebased), diff(BASE, target)).fate == "unchanged"


def test_a_long_change_is_cut_and_counted():
    followed = comments.follow(comment(11), OWN, diff(WORK, edited(WORK, 12, 12, *["more"] * 100)), None)
    assert (len(followed.lines), followed.more) == (60, 44)
