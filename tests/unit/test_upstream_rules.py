import pytest

from remit.domain.landing.review import Merge
from remit.domain.landing.upstream import TargetTips, merge_with

CLEAN, HELD, REVERTED = Merge("t"), Merge(None, arrived=True), Merge("again", reverted=True)
AHEAD, BEHIND, DIVERGED = (TargetTips("main", "ours", "up", "theirs", *counts) for counts in ((1, 0), (0, 1), (1, 1)))


@pytest.mark.parametrize(
    ("tips", "ours", "theirs", "carries", "merge"),
    [
        (AHEAD, REVERTED, HELD, False, REVERTED),
        (BEHIND, Merge("old"), CLEAN, True, Merge("t", upstream="up")),
        (BEHIND, HELD, HELD, False, HELD),
        (BEHIND, CLEAN, HELD, False, Merge(None, arrived=True, upstream="up")),
        (BEHIND, HELD, REVERTED, False, Merge("again", reverted=True, upstream="up")),
        (DIVERGED, CLEAN, Merge("other"), False, CLEAN),
        (DIVERGED, CLEAN, CLEAN, True, Merge("t", needs_pull=True)),
        (DIVERGED, HELD, CLEAN, False, HELD),
        (DIVERGED, CLEAN, HELD, True, Merge(None, arrived=True, upstream="up")),
        (DIVERGED, REVERTED, HELD, False, REVERTED),
        (DIVERGED, HELD, REVERTED, False, Merge(None, reverted=True, needs_pull=True)),
        (TargetTips("main", None, "up", "theirs"), CLEAN, CLEAN, False, None),
    ],
)
def test_a_merge_follows_from_how_the_work_stands_to_both_tips(tips, ours, theirs, carries, merge):
    assert merge_with(tips, {"ours": ours, "theirs": theirs}.get, lambda: carries) == merge
