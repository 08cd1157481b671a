"""Which paths differ in content: between a snapshot and a worktree, or across commits."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from remit.adapters.git import private_index, program
from remit.adapters.git.snapshots import Identify, path_name
from remit.domain.checkouts import Checkout, Snapshot
from remit.domain.delegation.changes import ChangeStatus, status_of
from remit.domain.delegation.reflog import Step

_DIFF = ("diff", "--raw", "-z", "--no-abbrev", "--no-renames", "--no-relative", "--ignore-submodules=dirty")
# The kernel dates files by a clock that ticks coarsely.
_FILE_CLOCK_LAG_S = 0.01


def differences(
    checkout: Checkout, scratch_dir: Path, identify: Identify, start: Snapshot, now: Snapshot
) -> dict[str, ChangeStatus]:
    """Every path whose content is not what it was at `start`, whoever changed it."""
    root = os.fsencode(checkout.root)
    base = start.head or program.text(checkout.root, "hash-object", "-t", "tree", "--stdin")  # The empty tree.
    raw = private_index.read(checkout, scratch_dir, *_DIFF, base, "--").stdout.split(b"\0")
    found = {path: ChangeStatus.ADDED for path, content in now.dirty.items() if content}
    listed = set()
    for summary, name in zip(raw[0:-1:2], raw[1::2], strict=True):
        _, _, old_blob, _, letter = summary.decode().split()
        path = path_name(name)
        listed.add(path)
        if letter == "D" and identify(name, start.head) == old_blob:  # Only out of the index.
            found.pop(path, None)
        else:
            found[path] = status_of(existed=letter != "A", exists=letter != "D" or path in found)
    # Dirty, yet absent from the diff: untracked, or put back as it was, or with only its line endings converted.
    unlisted = found.keys() - listed - start.dirty.keys()
    for path in unlisted & _tracked(checkout, start.head) if unlisted else ():
        del found[path]
    for path, before in start.dirty.items():
        after = identify(name_on_disk(root, path), start.head)
        found.pop(path, None)
        if after != before:
            found[path] = status_of(existed=before is not None, exists=after is not None)
    return found


def paths_moved_by(checkout: Checkout, steps: Sequence[Step]) -> set[str]:
    """The paths that these movements of the head changed, asked of one git process."""
    questions = [step.question for step in steps if step.new and step.new != step.old]
    if not questions:
        return set()
    moved = set(program.changed_paths(checkout.root, "--stdin", "-c", "--root", stdin=program.as_lines(questions)))
    # With no commit before it, a step brought its whole tree.
    return moved.union(*(_tracked(checkout, step.new) for step in steps if not step.old))


def untouched_since(root: str, path: str, moment: float) -> bool:
    """Whether a file was not written since a moment. For a missing one, the nearest folder above it answers."""
    base = os.fsencode(root)
    file = os.path.join(base, name_on_disk(base, path))
    while not os.path.lexists(file):
        file = os.path.dirname(file)
    return os.lstat(file).st_ctime < moment - _FILE_CLOCK_LAG_S


def name_on_disk(root: bytes, path: str) -> bytes:
    """Undo the escapes of a stored name, unless the file is really called that."""
    name = path.encode()
    if b"\\x" not in name or os.path.lexists(os.path.join(root, name)):
        return name
    return re.sub(rb"\\x([89a-f][0-9a-f])", lambda escape: bytes.fromhex(escape[1].decode()), name)


def _tracked(checkout: Checkout, commit: str | None) -> set[str]:
    if commit is None:
        return set()
    return set(program.fields(program.run(checkout.root, "ls-tree", "-r", "-z", "--name-only", commit).stdout))
