"""Plain questions to git about a repository."""

import os
from collections.abc import Sequence

from remit.adapters.git import branch_history, places, ssh_aliases, upstreams
from remit.adapters.git import program as git
from remit.adapters.git.commits import scratch_commit, wants_signatures
from remit.adapters.git.sandbox_files import is_sandbox_file
from remit.adapters.git.worktree_list import worktrees_on
from remit.domain.checkouts import Checkout
from remit.domain.landing.upstream import TargetTips
from remit.domain.limits import MAX_FILES, within

_USUAL_DEFAULTS = ("main", "master", "trunk", "develop")
_FIRST_ENTRY_BYTES = 4096


class GitRepositories:
    def origin(self, checkout: Checkout) -> str | None:
        # git fetches from the first URL. Any more are mirrors to push to.
        url = (git.lookup(checkout.root, "config", "--get-all", "remote.origin.url") or "").partition("\n")[0]
        if ":" in url and "." not in url.partition(":")[0] and "://" not in url:  # It may be an `insteadOf` shorthand.
            url = git.lookup(checkout.root, "ls-remote", "--get-url", "origin") or url
        if url and ":" not in url.split("/")[0]:
            return os.path.realpath(os.path.join(checkout.root, url))
        return ssh_aliases.without_alias(url) or None

    def commit(self, root: str, revision: str = "HEAD") -> str | None:
        return git.resolve(root, f"{revision}^{{commit}}")

    def files(self, checkout: Checkout) -> list[str]:
        listed = git.run(checkout.root, "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--deduplicate")
        within("repository", listed.stdout.count(b"\0"), MAX_FILES, "files")
        # A nested repository, such as an agent's worktree, is listed as a folder.
        paths = (path for path in git.fields(listed.stdout) if not path.endswith("/"))
        return [path for path in paths if not is_sandbox_file(checkout.root, os.fsencode(path))]

    def default_branch(self, root: str) -> str | None:
        """The remote's default; with no remote, the branch that the repository began on, or one that it kept."""
        common_dir = places.common_dir_of(root)
        if remote := places.symbolic_ref(common_dir, "refs/remotes/origin/HEAD"):
            return remote.removeprefix("refs/remotes/origin/")
        if (first := _first_branch(common_dir)) and places.GitPlaces("").tip(common_dir, first):
            return first
        branches = (git.lookup(root, "for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads") or "").splitlines()
        current = (places.symbolic_ref(common_dir, "HEAD") or "").removeprefix("refs/heads/") or None
        if len(branches) <= 1:
            return branches[0] if branches else current
        if first in branches:
            return first
        guesses = (git.lookup(root, "config", "--get", "init.defaultBranch"), *_USUAL_DEFAULTS, current)
        return next((name for name in guesses if name in branches), None)

    def tree(self, root: str, commit: str) -> str:
        return git.tree_of(root, commit)

    def branches(self, root: str) -> dict[str, str]:
        listed = git.lookup(root, "for-each-ref", "--format=%(objectname) %(refname:lstrip=2)", "refs/heads") or ""
        return {name: commit for commit, _, name in (line.partition(" ") for line in listed.splitlines())}

    def wants_signatures(self, root: str) -> bool:
        return wants_signatures(root)

    def target_tips(self, root: str, branch: str) -> TargetTips:
        return upstreams.tips(root, branch)

    def fork_point(self, root: str, branch: str, commit: str) -> str | None:
        return upstreams.fork_point(root, upstreams.tips(root, branch), commit)

    def shared_base(self, root: str, commit: str, others: Sequence[str]) -> str | None:
        base, *rest = (git.lookup(root, "merge-base", "--all", commit, *others) or "").split("\n")
        for other in rest:
            merged = git.run(root, "merge-tree", "--write-tree", base, other, ok=(0, 1)).stdout
            base = scratch_commit(root, merged.split()[0].decode(), [base, other])
        return base or None

    def commits(self, root: str, base: str, commit: str) -> list[str]:
        return git.text(root, "rev-list", f"{base}..{commit}", "--").split()

    def worktree_of(self, root: str, branch: str) -> str | None:
        return next(iter(worktrees_on(root, branch)), None)

    def commits_made_on(self, root: str, branch: str) -> list[str]:
        return branch_history.commits_made_on(root, branch)

    def previous_branch(self, root: str, branch: str) -> str | None:
        return branch_history.previous_branch(root, branch)

    def changed_paths(self, root: str, base: str, commit: str) -> list[str]:
        return git.changed_paths(root, base, commit)


def _first_branch(common_dir: str) -> str | None:
    """The branch whose reflog begins with the repository's first commit, or with its cloning."""
    logs, firsts = os.path.join(common_dir, "logs/refs/heads"), []
    # Each view comes here for every branch, and `pathlib` or a buffered file would take most of the time.
    for log in (f"{folder}/{name}" for folder, _, names in os.walk(logs) for name in names):
        descriptor = os.open(log, os.O_RDONLY)
        try:
            entry, _, action = os.read(descriptor, _FIRST_ENTRY_BYTES).partition(b"\n")[0].partition(b"\t")
        finally:
            os.close(descriptor)
        if action.startswith((b"commit (initial)", b"clone:")):
            name = os.path.relpath(log, logs)
            firsts.append((int(entry.split()[-2]), name not in _USUAL_DEFAULTS, name))
    return min(firsts)[2] if firsts else None
