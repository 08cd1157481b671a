"""What a mission is called, and what of that may enter git."""

import re
from collections.abc import Container
from enum import StrEnum

from msgspec.structs import replace

from remit.domain.missions.branches import BranchWork

_BY_GIT = re.compile(r"Merge (branch|branches|remote-tracking|commit|tag|pull request) |Squashed commit of|WIP on ")
"""A subject that git wrote. It names branches, whose names may be generated."""
_SAYS_NOTHING = re.compile(r"(fixup|squash|amend)! |Merge |(wip|tmp|temp|checkpoint)\W*$", re.IGNORECASE)
_FILLER_WORDS = {
    *("y", "yes", "yep", "yeah", "ok", "okay", "sure", "good", "great", "sounds", "looks", "lgtm", "thanks", "please"),
    *("hi", "hello", "go", "ahead", "on", "continue", "proceed", "resume", "keep", "going", "carry", "next", "now"),
    *("do", "fix", "implement", "try", "again", "it", "that", "this", "them", "both", "all", "the", "and", "let's"),
    *("task", "goal", "context", "instructions", "plan"),
}
WITHHELD_SUBJECT = "(not recorded: it may hold a runner's secret)"


class StockSubject(StrEnum):
    """The subject of a commit in which Remit saves a runner's work. It says nothing of that work."""

    LEFT = "Keep what the runner left uncommitted"
    SO_FAR = "Keep the work so far"
    BEFORE_HAND_OFF = "Keep the work from before a hand-off"
    OF_A_MERGE = "Keep the work of a merge"
    OF_A_PEER = "Keep a peer's work"
    PEERS_INSTEAD = "Take a peer's work instead"
    PEERS_MERGED = "Merge a peer's work"


class TitleSource(StrEnum):
    """Where a title came from."""

    GIVEN = "given"
    """Someone chose it for the mission."""
    PROMPT = "prompt"
    COMMITS = "commits"
    PLACEHOLDER = "placeholder"
    """It stands until there is a commit."""


def follows_commits(title: str, source: TitleSource) -> bool:
    """Whether a title gives way to the commits' subject. A prompt's does if it names no work, as "Yes, go ahead"."""
    if source is TitleSource.PROMPT:
        return _FILLER_WORDS.issuperset(re.findall(r"[\w']+", title.lower()))
    return source is not TitleSource.GIVEN


def title_from(work: BranchWork | None, own: Container[str] = ()) -> str | None:
    """Give the first subject of the work's commits that says what it is, or failing that the first not by git or Remit.

    Those that are known to be its `own` come before those that it has merged from other branches.
    """
    commits = sorted(work.commits if work else (), key=lambda each: each.commit not in own)
    titles = (each.title for each in commits if each.title not in ("", WITHHELD_SUBJECT, *StockSubject))
    subjects = [each for each in titles if not _BY_GIT.match(each)]
    return next((each for each in subjects if not _SAYS_NOTHING.match(each)), next(iter(subjects), None))


def charter_subject(
    title: str, work: BranchWork | None, own: Container[str], issue: str | None, block: str | None
) -> str:
    """Give a subject for work on a report. Commits that repeat its `title`, perhaps a stranger's, are skipped."""
    if work:
        commits = (each for each in work.commits if not title.startswith((each.title or "").removesuffix("…")))
        work = replace(work, commits=tuple(commits))
    return title_from(work, own) or f"Fix {issue or 'a reported fault'}{f' in {block}' if block else ''}"
