"""A branch's fetched upstream, and where a commit left the two of them."""

from itertools import takewhile

from remit.adapters.git import program as git
from remit.adapters.git.commits import scratch_commit
from remit.domain.landing.upstream import TargetTips

_REMOTES = "refs/remotes/"


def tips(root: str, branch: str) -> TargetTips:
    """Read a branch and its upstream. One that tracks no fetched branch is compared with its twin in `origin`."""
    ref, twin = f"refs/heads/{branch}", f"{_REMOTES}origin/{branch}"
    found = _refs(root, ref, twin)
    local, tracked = found.get(ref, (None, ""))
    if tracked.startswith(_REMOTES) and tracked != twin:
        found |= _refs(root, tracked)
    upstream = tracked if tracked in found else twin
    if upstream not in found:
        return TargetTips(branch, local)
    fetched, counts = found[upstream][0], ""
    if local and local != fetched:
        counts = git.text(root, "rev-list", "--left-right", "--count", f"{local}...{fetched}", "--")
    return TargetTips(branch, local, upstream.removeprefix(_REMOTES), fetched, *map(int, counts.split()))


def fork_point(root: str, target: TargetTips, commit: str) -> str | None:
    """Find the commit that holds all that `commit` took from the target and from its upstream, and none of its own."""
    if not target.diverged:
        if target.newest == commit:
            return commit
        return git.lookup(root, "merge-base", target.newest, commit) if target.newest else None
    assert target.local is not None
    assert target.fetched is not None
    ours = _last_copied(root, target.local, commit) or git.lookup(root, "merge-base", target.local, commit)
    theirs = git.lookup(root, "merge-base", target.fetched, commit)
    if not ours or not theirs:
        return ours or theirs
    bases = git.text(root, "merge-base", "--independent", ours, theirs).split()
    if len(bases) == 1:
        return bases[0]
    # It took from both sides, and no commit holds just those two.
    merged = git.run(root, "merge-tree", "--write-tree", "--allow-unrelated-histories", "-z", ours, theirs, ok=(0, 1))
    return scratch_commit(root, git.fields(merged.stdout)[0], (ours, theirs))


def _last_copied(root: str, local: str, commit: str) -> str | None:
    """Find the last of the owner's unpushed commits that a rebase on the upstream copied into `commit`."""
    listing = ("rev-list", "--cherry-mark", "--left-only", "--no-merges", "--reverse", f"{local}...{commit}", "--")
    copied = list(takewhile(lambda line: line.startswith("="), git.text(root, *listing).split()))
    return copied[-1].removeprefix("=") if copied else None


def _refs(root: str, *names: str) -> dict[str, tuple[str, str]]:
    """By name, each ref's commit and the ref that it tracks."""
    listed = git.lookup(root, "for-each-ref", "--format=%(refname)%00%(objectname)%00%(upstream)", *names) or ""
    return {name: (commit, tracked) for name, commit, tracked in (line.split("\0") for line in listed.splitlines())}
