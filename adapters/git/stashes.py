"""Reading the stash, and putting right what a runner did to it."""

import re
from collections.abc import Collection, Iterable
from itertools import takewhile
from pathlib import Path

from remit.adapters.git import file_versions
from remit.adapters.git import program as git
from remit.domain.attempts.stash import Stash, StashEntry, StashRepair
from remit.domain.missions.warnings import CandidateWarning, WarningKind, warning
from remit.domain.refusals import Refusal
from remit.domain.secrets import mask

LIST = ("log", "--walk-reflogs", "--no-show-signature", "--format=%H %gs", "refs/stash", "--")
_MADE_BY_HAND = re.compile(r"(?:WIP on|On) [^:]+: (?!autostash$)")


def read(root: str) -> Stash:
    return parse(git.lookup(root, *LIST) or "")


def parse(listed: str) -> Stash:
    lines = (line.partition(" ") for line in reversed(listed.split("\n")) if line)
    return tuple(StashEntry(commit, message.strip()) for commit, _, message in lines)


def made_since(root: str, moment: float) -> Stash:
    """Find the entries made since a moment, also those that have left the stash. Git keeps each as a loose object."""
    objects = Path(git.text(root, "rev-parse", "--path-format=absolute", "--git-path", "objects"))
    folders = (folder for folder in objects.glob("??") if _written_since(folder, moment))
    files = (file for folder in folders for file in folder.glob("[0-9a-f]*") if _written_since(file, moment))
    names = "".join(f"{file.parent.name}{file.name}\n" for file in files).encode()
    flags = ("--no-walk", "--ignore-missing", "--min-parents=2", "--no-commit-header", "--format=%H %s", "--stdin")
    listed = git.text(root, "rev-list", *flags, stdin=names) if names else ""
    return tuple(entry for entry in parse(listed) if _MADE_BY_HAND.match(entry.message))


def changed_lines(root: str, entry: StashEntry) -> set[bytes]:
    """The lines that an entry adds and removes, with those of its untracked files."""
    untracked = file_versions.changed_lines(root, "diff-tree", "--root", f"{entry.commit}^3")
    return file_versions.changed_lines(root, "diff-tree", f"{entry.commit}^", entry.commit) | untracked


def carry_out(root: str, repair: StashRepair, refs: str, touched: Collection[str]) -> list[CandidateWarning]:
    """Restore the owner's entries, move the runner's to refs under `refs`, and say what happened."""
    kept = {f"{refs}/{number}": entry for number, entry in enumerate(repair.own, 1)}
    try:
        if repair.restored:
            _restore(root, repair)
        for ref, entry in kept.items():
            git.run(root, "update-ref", ref, entry.commit)
            _drop_oldest(root, entry)
    except Refusal as refusal:
        ways = ", ".join(f"`git stash store {entry.commit}`" for entry in repair.restored if entry not in read(root))
        said = f"The stash could not be put right: {refusal.message} {f'Run {ways}.' if ways else ''}"
        return [warning(WarningKind.STASH_TAKEN if repair.restored else WarningKind.STASH_LEFT, text=mask(said))]

    found = []
    # A `git stash apply` in some other repository, as a test may run, leaves none of the entry's paths changed here.
    applied = [entry for entry in repair.applied if not _paths(root, [entry]).isdisjoint(touched)]
    if taken := dict.fromkeys((*repair.restored, *applied)):
        fates = (
            f"`{each.message}` is {'back' if each in repair.restored else 'still'} in the stash." for each in taken
        )
        doubt = " Remit could not see which it removed: drop again any that you dropped." if repair.is_unsure else ""
        found.append(warning(WarningKind.STASH_TAKEN, _paths(root, taken), mask(" ".join(fates)) + doubt))
    if kept:
        ways = ", ".join(f"`git stash apply {ref}`" for ref in kept)
        found.append(warning(WarningKind.STASH_LEFT, _paths(root, repair.own), f"Get it with {ways}."))
    return found


def _written_since(path: Path, moment: float) -> bool:
    try:
        return path.stat().st_mtime >= moment
    except FileNotFoundError:  # Git has just packed it.
        return False


def _restore(root: str, repair: StashRepair) -> None:
    """Put entries back in their places. Git adds only on top, so the newer ones are added again and then dropped."""
    below = len(list(takewhile(lambda entry: entry not in repair.restored, repair.wanted)))
    for entry in repair.wanted[below:]:
        date = {
            "GIT_COMMITTER_DATE": git.text(root, "rev-list", "-1", "--no-commit-header", "--format=%cI", entry.commit)
        }
        git.run(
            root, "update-ref", "--create-reflog", "-m", entry.message or "stash", "refs/stash", entry.commit, env=date
        )
        if sum(each.commit == entry.commit for each in read(root)) > 1:
            _drop_oldest(root, entry)


def _drop_oldest(root: str, entry: StashEntry) -> None:
    if entry in (stash := read(root)):
        git.run(root, "stash", "drop", "--quiet", f"stash@{{{len(stash) - 1 - stash.index(entry)}}}")


def _paths(root: str, entries: Iterable[StashEntry]) -> set[str]:
    """The paths that the entries change, and the untracked files that they hold."""
    paths: set[str] = set()
    for entry in entries:
        changed = git.run(root, "diff-tree", "-r", "-z", "--name-only", f"{entry.commit}^", entry.commit, ok=(0, 128))
        untracked = git.run(root, "ls-tree", "-r", "-z", "--name-only", f"{entry.commit}^3", ok=(0, 128))
        paths.update(git.fields(changed.stdout + untracked.stdout))
    return paths
