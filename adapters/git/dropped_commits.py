"""The commits that no ref or reflog leads to any more.

`git fsck` would read the whole repository. A commit that was made here is loose until `git gc` finds it unreachable,
and then stays loose or goes into a cruft pack, so only those are read.
"""

from pathlib import Path

from remit.adapters.git import program as git


def possibly_dropped(root: str, common_dir: str) -> list[str]:
    objects = Path(common_dir, "objects")
    names = [f"{file.parent.name}{file.name}" for file in objects.glob("[0-9a-f][0-9a-f]/*")]
    for marker in objects.glob("pack/*.mtimes"):
        listed = git.text(root, "show-index", stdin=marker.with_suffix(".idx").read_bytes())
        names += (line.split()[1] for line in listed.splitlines())
    kinds = git.text(root, "cat-file", "--batch-check=%(objecttype) %(objectname)", stdin="\n".join(names).encode())
    return [line.split()[1] for line in kinds.splitlines() if line.startswith("commit ")]
