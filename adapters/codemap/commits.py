"""Reading commits from git. Only trees are compared, so a partial clone is never asked for a blob."""

from collections.abc import Sequence

from remit.adapters.git import program
from remit.domain.ranking.history import Commit

MAX_MESSAGE_LENGTH = 8000

_DIFF = ("diff-tree", "--stdin", "-r", "-z", "--always", "--no-renames", "--name-status", "--encoding=UTF-8")
_FORMAT = "--format=%x00%H %P%x00%an <%ae>%x00%B"


def recent_ids(root: str, head: str, count: int, *order: str) -> list[str]:
    """List the latest commits, newest first, without merges, which hold no change of their own."""
    return program.text(root, "rev-list", "--no-merges", f"--max-count={count}", *order, head, "--").split()


def read(root: str, ids: Sequence[str]) -> dict[str, Commit]:
    """Read as many of the commits as can be read: a clone without old trees yields only the newest."""
    if not ids:
        return {}
    done = program.run(root, *_DIFF, _FORMAT, stdin="\n".join((*ids, "")).encode(), ok=(0, 128))
    fields = program.fields(done.stdout)
    commits = {}
    position = 0
    while position + 3 < len(fields):
        _, header, author, message = fields[position : position + 4]
        position += 4
        paths: dict[str, list[str]] = {"A": [], "M": [], "D": []}
        while position + 1 < len(fields) and fields[position]:
            paths.get(fields[position].strip(), paths["M"]).append(fields[position + 1])
            position += 2
        commit, _, parent = header.partition(" ")
        changes = tuple(paths["A"]), tuple(paths["M"]), tuple(paths["D"])
        commits[commit] = Commit(commit, parent, author, message[:MAX_MESSAGE_LENGTH], *changes)
    return commits
