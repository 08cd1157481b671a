"""Telling whether a merge or its kin has stopped halfway in a worktree."""

import os
from pathlib import Path

from remit.adapters.git import program as git
from remit.adapters.git.uncommitted import Uncommitted
from remit.domain.limits import MAX_NAMED_PATHS
from remit.domain.missions.committable import has_conflict_markers
from remit.domain.refusals import Code, Refusal

# By the file that git keeps meanwhile. One commit would not finish these, since git has more to do after it.
_SEVERAL_STEPS = {
    "rebase-apply/applying": "am",
    "rebase-apply": "rebase",
    "rebase-merge": "rebase",
    "BISECT_LOG": "bisect",
    "MERGE_AUTOSTASH": "merge",
}
_ONE_COMMIT = {"MERGE_HEAD": "merge", "CHERRY_PICK_HEAD": "cherry-pick", "REVERT_HEAD": "revert"}


def require_finished(left: Uncommitted) -> str | None:
    """Refuse a worktree that no commit should be made of. Else name the git command that the commit will conclude."""
    git_dir = Path(git.git_dir(left.root))
    stopped, concluded = (
        next((command for name, command in signs.items() if (git_dir / name).exists()), None)
        for signs in (_SEVERAL_STEPS, _ONE_COMMIT)
    )
    if (todo := git_dir / "sequencer/todo").exists() and len(steps := todo.read_bytes().splitlines()) > 1:
        stopped = stopped or ("revert" if steps[0].startswith(b"revert") else "cherry-pick")
    conflicts = conflicts_in(left, under_way=bool(stopped or concluded))
    if not stopped and not conflicts:
        return concluded
    command, named = stopped or concluded, ", ".join(conflicts[:MAX_NAMED_PATHS])
    what = f"A `git {command}` is unfinished" if command else "A merge is unfinished"
    moves = ["Edit each file in conflict, leaving no markers, and `git add` it if you may."] if conflicts else []
    if stopped:
        moves.append(f"Run `git {stopped} {'reset' if stopped == 'bisect' else '--continue'}`.")
    message = f"{what}{f', with conflicts in {named}' if conflicts else ''}, so Remit has not committed it."
    raise Refusal(Code.MERGE_CONFLICT, message, " ".join(moves), paths=conflicts[:MAX_NAMED_PATHS])


def conflicts_in(left: Uncommitted, *, under_way: bool) -> list[str]:
    """Find the files that have gained markers, staged or not, and those in conflict that nobody has edited."""
    sides: dict[str, dict[str, str]] = {}
    for record in git.fields(git.run(left.root, "ls-files", "-z", "--unmerged").stdout):
        facts, _, path = record.partition("\t")
        _, blob, stage = facts.split()
        sides.setdefault(path, {})[stage] = blob
    # With no merge in sight, git cannot have written markers into a new file: it is an example, or a test's.
    suspects = (path for path in left.paths if under_way or path in sides or path in left.tracked)
    marked = {path for path in suspects if path not in left.ignored and has_conflict_markers(left.added_text(path))}
    return sorted(marked | {path for path, blobs in sides.items() if not _is_edited(left, path, blobs)})


def _is_edited(left: Uncommitted, path: str, blobs: dict[str, str]) -> bool:
    """Whether someone resolved the conflict. Where git can write no markers, it leaves one side's version in place."""
    if path not in left.paths:
        return False
    if (file := left.on_disk(path)).is_symlink() or not file.is_file():
        return not os.path.lexists(file)
    name = str(file.relative_to(left.root))
    content = git.text(left.root, "hash-object", "--", name)
    return content != (blobs.get("2") or blobs.get("3") or blobs["1"]) or _had_markers(left.root, name, blobs)


def _had_markers(root: str, name: str, blobs: dict[str, str]) -> bool:
    """Whether git merged the file by lines: both sides have it as text, and no attribute names another driver."""
    if not {"2", "3"} <= blobs.keys():
        return False
    by_lines = git.text(root, "check-attr", "merge", "--", name).endswith((": unspecified", ": set", ": text"))
    return by_lines and git.text(root, "diff", "--numstat", blobs["2"], blobs["3"])[:1].isdigit()
