"""Turning history into cases: a commit's message is the task, and the files that it changed are the answer."""

import re
from collections.abc import Iterator, Sequence

from remit.domain.ranking.history import Commit
from remit.domain.ranking.kinds import FileKind, kind_of
from remit.domain.ranking.survey import MAX_ANCHORS
from remit.domain.ranking.vocabulary import listed
from remit.domain.values import Value

MIN_TASK_WORDS = 4

_ROBOT = re.compile(r"\bbot\b|bot@|dependabot|renovate|github-actions|pre-commit", re.IGNORECASE)
_ROUTINE_OPENINGS = listed("release releasing version merge style format formatting fmt lint prepare")
_ROUTINE_WORDS = ("bump", "revert", "typo", "spelling", "misspel", "reformat", "prettier", "gofmt", "rustfmt")
_TRAILER = re.compile(r"\s*(?:\w+(?:-\w+)+|cc|refs?|fixes|closes|resolves):\s|\(cherry picked|-{3}", re.IGNORECASE)
_REFERENCE = re.compile(r"https?://\S+|\(?#\d+\)?")


class Case(Value, frozen=True):
    task: str
    paths: tuple[str, ...]
    weight: float = 1.0
    """Less for an outcome that is in doubt."""


class Stretch(Value, frozen=True):
    """Cases that are all ranked against one earlier commit, oldest first."""

    base: str
    cases: tuple[Case, ...]


def stretches(commits: Sequence[Commit], length: int) -> Iterator[Stretch]:
    """Cut commits, given newest first, into runs, oldest first. No commit of a run is an ancestor of its base."""
    ordered = [commit for commit in reversed(commits) if commit.parent]
    seen: set[str] = set()
    for start in range(0, len(ordered), length):
        run = ordered[start : start + length]
        cases = []
        for case in filter(None, map(case_of, run)):
            if case.task not in seen:  # A cherry-pick would find its own answer in the history.
                seen.add(case.task)
                cases.append(case)
        if cases:
            yield Stretch(run[0].parent, tuple(cases))


def case_of(commit: Commit) -> Case | None:
    """Make a case of a commit, unless it is a robot's, routine, sweeping or without code: nobody delegates those."""
    subject, *body = _REFERENCE.sub("", commit.message).strip().splitlines() or [""]
    task = "\n".join((subject, *(line for line in body if not _TRAILER.match(line)))).strip()
    kinds = {path: kind_of(path) for path in (*commit.modified, *commit.deleted)}
    paths = tuple(path for path, kind in kinds.items() if kind != FileKind.BOOKKEEPING)
    has_code = not {FileKind.SOURCE, FileKind.TEST, FileKind.EXAMPLE}.isdisjoint(kinds.values())
    if _ROBOT.search(commit.author) or _is_routine(subject) or len(task.split()) < MIN_TASK_WORDS:
        return None
    return Case(task, paths) if has_code and len(paths) <= MAX_ANCHORS else None


def _is_routine(subject: str) -> bool:
    words = re.findall(r"\w+", subject.lower())
    return not words or words[0] in _ROUTINE_OPENINGS or any(word.startswith(_ROUTINE_WORDS) for word in words)
