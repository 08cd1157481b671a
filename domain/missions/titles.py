"""What a mission is called, and what of that may enter git."""

import re
from collections.abc import Container
from enum import StrEnum

from msgspec.structs import replace

from remit.domain.missions.branches import BranchWork

_BY_GIT = re.compile(r"Merge (branch|branches|remote-tracking|commit|tag|pull request) |Squashed commit of|WIP on ")
"""A subject that git wrote. It names branches, whose names may be generated."""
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


def title_from(work: BranchWork | None, own: Container[str] = ()) -> str | None:
    """Give the first subject of the work's commits that says what it is, or failing that the first not by git.

    Those that are known to be its `own` come before those that it has merged from other branches.
    """
    commits = sorted(work.commits if work else (), key=lambda each: each.commit not in own)
    subjects = [each.title for each in commits if each.title and not _BY_GIT.match(each.title)]
    return next((each for each in subjects if not _SAYS_NOTHING.match(each)), next(iter(subjects), None))


def charter_subject(
    title: str, work: BranchWork | None, own: Container[str], issue: str | None, block: str | None
) -> str:
    """Give a subject for work on a report. Commits that repeat its `title`, perhaps a stranger's, are skipped."""
    if work:
        commits = (each for each in work.commits if not title.startswith((each.title or "").removesuffix("…")))
        work = replace(work, commits=tuple(commits))
    return title_from(work, own) or f"Fix {issue or 'a reported fault'}{f' in {block}' if block else ''}"
