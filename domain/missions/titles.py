"""What a mission is called, and what of that may enter git."""

import re
from enum import StrEnum

from remit.domain.missions.branches import BranchWork

_SAYS_NOTHING = re.compile(r"(fixup|squash|amend)! |Merge |(wip|tmp|temp|checkpoint)\W*$", re.IGNORECASE)


class TitleSource(StrEnum):
    """Where a title came from."""

    GIVEN = "given"
    """Someone chose it for the mission."""
    PROMPT = "prompt"
    COMMITS = "commits"
    PLACEHOLDER = "placeholder"
    """It stands until there is a commit."""

    @property
    def follows_commits(self) -> bool:
        return self in (TitleSource.COMMITS, TitleSource.PLACEHOLDER)


def title_from(work: BranchWork | None) -> str | None:
    """Give the first subject of the work's commits that says what it is, or failing that the first of all."""
    subjects = [each.title for each in work.commits if each.title] if work else []
    return next((each for each in subjects if not _SAYS_NOTHING.match(each)), next(iter(subjects), None))
