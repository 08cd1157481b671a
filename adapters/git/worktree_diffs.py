"""The diff of a worktree with its uncommitted changes, worked out without writing to its index or objects."""

import os
from collections.abc import Mapping, Sequence

from remit.adapters.git import program as git
from remit.adapters.git.file_diffs import file_diffs
from remit.adapters.git.sandbox_files import without_sandbox_files
from remit.domain.landing.review import FileDiff
from remit.domain.limits import within

MAX_FILES_READ = 2_000
MAX_MEGABYTES_READ = 50


def worktree_diff(root: str, base: str, scratch: Mapping[str, str], only: Sequence[str] | None) -> list[FileDiff]:
    """Compare `base` with a worktree as it is on disk. In the environment `scratch`, git keeps new objects apart."""
    paths = _uncommitted(root) if only is None else [os.fsencode(path) for path in only]
    within("uncommitted change", len(paths), MAX_FILES_READ, "files")
    files = (os.path.join(os.fsencode(root), path) for path in paths)
    size = sum(os.lstat(file).st_size for file in files if os.path.lexists(file))
    within("uncommitted change", size // 1_000_000, MAX_MEGABYTES_READ, "MB")
    env = {**scratch, "GIT_INDEX_FILE": os.path.join(scratch["GIT_OBJECT_DIRECTORY"], "index")}
    unsplit = ("-c", "core.splitIndex=false")
    git.run(root, *unsplit, "read-tree", "HEAD", env=env)
    adding = ("update-index", "--add", "--remove", "--replace", "-z", "--stdin")
    git.run(root, *unsplit, *adding, stdin=b"".join(path + b"\0" for path in paths), env=env)
    return file_diffs(root, base, git.text(root, *unsplit, "write-tree", env=env), scratch)


def _uncommitted(root: str) -> list[bytes]:
    listing = ("status", "--porcelain", "-z", "-uall", "--no-renames", "--ignore-submodules=all")
    records = without_sandbox_files(root, git.run(root, *listing).stdout)
    return [record[3:] for record in records if not record.endswith(b"/")]
