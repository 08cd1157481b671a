"""Finding `git revert`s in a branch, and which change each takes back."""

from collections.abc import Sequence

from remit.adapters.git import program as git
from remit.domain.instants import Instant
from remit.domain.missions.reverts import SIGN, Revert, revert_in


def reverts_in(root: str, tips: Sequence[str], since: Instant) -> list[Revert]:
    wanted = ("--date-order", "--no-merges", f"--since={since}", "--fixed-strings", f"--grep={SIGN}")
    form = ("--no-commit-header", "--encoding=UTF-8", "--format=%H%x00%P%x00%B%x00")
    fields = git.text(root, "rev-list", "--ignore-missing", *wanted, *form, *tips, "--").split("\0")
    records = zip(fields[0::3], fields[1::3], fields[2::3], strict=False)
    return [found for commit, parent, body in records if (found := revert_in(commit.strip(), parent, body))]


def change_ids(root: str, steps: Sequence[tuple[str, str]]) -> dict[tuple[str, str], str]:
    """Ask for patch ids, with no context, so that a change has the same id wherever in a file it stands."""
    found: dict[tuple[str, str], str] = {}
    while left := {new: old for old, new in steps if (old, new) not in found}:  # git names only the new commit.
        asked = git.as_lines(f"{new} {old}" for new, old in left.items())
        patches = git.run(root, "diff-tree", "--stdin", "-p", "-U0", "--no-renames", stdin=asked, ok=(0, 128)).stdout
        listed = (line.split() for line in git.text(root, "patch-id", "--stable", stdin=patches).splitlines())
        ids = {commit: patch_id for patch_id, commit in listed}
        found |= {(old, new): ids.get(new, "") for new, old in left.items()}
    return {step: patch_id for step, patch_id in found.items() if patch_id}
