"""The `Remotes` port. What a push or a fetch does is all on its command line, whatever git's settings say."""

import re
from collections.abc import Sequence
from pathlib import Path

from remit.adapters.git import places, pre_push
from remit.adapters.git import program as git
from remit.adapters.git.file_versions import committed_warnings
from remit.adapters.git.previews import shared_objects
from remit.adapters.git.ssh_aliases import without_alias
from remit.adapters.process.supervision import Ended, supervise
from remit.domain.instants import Instant
from remit.domain.missions.letters import Work
from remit.domain.missions.warnings import CandidateWarning
from remit.domain.pushes.decide import MAX_COMMITS, OutgoingCommit
from remit.domain.pushes.events import Push
from remit.domain.pushes.forges import repository_at, shown_url, without_logins
from remit.domain.pushes.remotes import Remote, RemoteBranch
from remit.domain.refusals import Code, Refusal
from remit.service.ports.processes import Stop
from remit.service.ports.remotes import ChangedHook

FETCH_TIMEOUT_S = 60
PUSH_TIMEOUT_S = 30 * 60
"""A pre-push hook may run all the tests, and upload large files."""
_SAID_CHARACTERS = 4_000
# The program has no terminal either, so ssh cannot ask on one.
_NO_PROMPTS = {"GIT_ASKPASS": "", "SSH_ASKPASS_REQUIRE": "never", "GCM_INTERACTIVE": "never"}
_FETCH = (
    *("fetch", "--quiet", "--refmap=", "--no-tags", "--no-prune", "--no-recurse-submodules"),
    *("--no-write-fetch-head", "--no-auto-maintenance"),
)
_PUSH = ("push", "--porcelain", "--no-follow-tags", "--no-recurse-submodules")
_REJECTED = re.compile(r"^!\t\S+\t\[.*?\] \((.*)\)$", re.M)
_ACCEPTED = re.compile(r"^[ *=]\t\S+:refs/heads/", re.M)
_LOG_IN = "Remit asks for no password: see that `git ls-remote {}` works without one."


class GitRemotes:
    def __init__(self, marks: Path) -> None:
        self._marks = marks

    def names(self, root: str) -> list[str]:
        return git.text(root, "remote").splitlines()

    def all(self, root: str) -> list[Remote]:
        return [_remote(root, name) for name in self.names(root)]

    def upstream(self, root: str, target: str) -> RemoteBranch | None:
        if (tracked := _tracked(root, target)) is None:
            return None
        name, branch, ref = tracked
        return RemoteBranch(_remote(root, name), branch, git.resolve(root, ref))

    def chosen_for_pushes(self, root: str, branches: Sequence[str]) -> str | None:
        settings = (*(f"branch.{name}.pushRemote" for name in branches), "remote.pushDefault")
        return next(filter(None, (git.lookup(root, "config", each) for each in settings)), None)

    def outgoing(self, root: str, clones: Sequence[str], tips: Sequence[str], held: str | None) -> list[OutgoingCommit]:
        with shared_objects(clones) as env:
            form = (f"--max-count={MAX_COMMITS + 1}", "--no-commit-header", "--format=%H%n%P%n%an%n%B%x00")
            listed = git.run(root, *_listing(tips, held, *form), env=env).stdout
        records = (record.lstrip("\n").split("\n", 3) for record in git.fields(listed))
        return [OutgoingCommit(commit, tuple(parents.split()), *rest) for commit, parents, *rest in records]

    def last_of(self, root: str, commits: Sequence[str]) -> str:
        return git.text(root, "merge-base", "--independent", *commits).split()[0]

    def warnings(self, clones: Sequence[str], base: str | None, commit: str) -> list[CandidateWarning]:
        clone = next(each for each in clones if git.has_commit(each, commit))
        return committed_warnings(clone, base or git.text(clone, "hash-object", "-t", "tree", "--stdin"), commit)

    def fetch(self, root: str, target: str, stop: Stop | None = None) -> bool:
        tracked = _tracked(root, target)
        if tracked is None or git.lookup(root, "symbolic-ref", "-q", tracked[2]):  # It could lead to a local branch.
            return False
        name, branch, ref = tracked
        before = git.resolve(root, ref)
        if before is None and _tip(root, name, name, branch, stop) is None:  # The first push will make it.
            return False
        _read(root, name, *_FETCH, "--", name, f"+refs/heads/{branch}:{ref}", stop=stop)
        return git.resolve(root, ref) != before

    def next_fetch(self, brain_id: str) -> Instant | None:
        mark = self._marks / brain_id.encode().hex()
        return Instant(mark.read_text(errors="replace")) if mark.exists() else None

    def put_off_fetch(self, brain_id: str, until: Instant) -> None:
        self._marks.mkdir(exist_ok=True)
        (self._marks / brain_id.encode().hex()).write_text(until)

    def lacking(self, root: str, remote: str, branch: str, commit: str, stop: Stop | None = None) -> list[str]:
        fetched_from, found = git.text(root, "remote", "get-url", "--", remote), list[str]()
        for url in _push_urls(root, remote):
            place = remote if url == fetched_from else url
            if (tip := _tip(root, remote, place, branch, stop)) and not git.has_commit(root, tip):
                _read(root, remote, *_FETCH, "--", place, f"refs/heads/{branch}", stop=stop)
            found += git.text(root, *_listing([commit], tip)).split()
        return list(dict.fromkeys(found))

    def hook_files(self, root: str) -> set[str]:
        return pre_push.files(root)

    def changed_hook(self, root: str, target: str, held: str | None, candidates: Sequence[Work]) -> ChangedHook | None:
        return pre_push.changed(root, target, held, candidates)

    def restore_hook(self, root: str, tree: str, hook: ChangedHook) -> None:
        pre_push.restore(root, tree, hook)

    def push(self, root: str, push: Push, commit: str, hook_tree: str | None = None, stop: Stop | None = None) -> str:
        with pre_push.hooks_folder(root, hook_tree) as hooks:
            settings = (f"core.hooksPath={hooks}", f"remote.{push.remote}.mirror=false")
            refspec = f"{commit}:refs/heads/{push.branch}"
            ended = _connect(root, (*_PUSH, "--", push.remote, refspec), PUSH_TIMEOUT_S, stop, settings)
        said = without_logins(ended.tail(_SAID_CHARACTERS))
        if ended.status != 0:
            raise _not_pushed(push, ended, said)
        return said


def _tracked(root: str, target: str) -> tuple[str, str, str] | None:
    """Find the target's remote, its branch there, and the ref that follows that branch."""
    names = git.text(root, "remote").splitlines()
    form = "--format=%(refname)%00%(upstream:remotename)%00%(upstream:remoteref)%00%(upstream)"
    for line in git.text(root, "for-each-ref", form, f"refs/heads/{target}").splitlines():
        own, name, branch, ref = line.split("\0")
        if own == f"refs/heads/{target}" and name in names and ref.startswith("refs/remotes/"):
            return name, branch.removeprefix("refs/heads/"), ref
    twin = "origin" if "origin" in names else names[0] if len(names) == 1 else None
    return (twin, target, f"refs/remotes/{twin}/{target}") if twin else None


def _remote(root: str, name: str) -> Remote:
    # `insteadOf` may spell out a shorthand for the forge, or lead away from it to a mirror.
    urls = (git.text(root, "remote", "get-url", "--", name), git.lookup(root, "config", f"remote.{name}.url") or "")
    head = places.symbolic_ref(places.common_dir_of(root), f"refs/remotes/{name}/HEAD")
    return Remote(
        name,
        tuple(map(shown_url, _push_urls(root, name))),
        next(filter(None, (repository_at(without_alias(url)) for url in urls)), None),
        head and head.removeprefix(f"refs/remotes/{name}/"),
        is_gh_default=git.lookup(root, "config", f"remote.{name}.gh-resolved") == "base",
    )


def _push_urls(root: str, remote: str) -> list[str]:
    return git.text(root, "remote", "get-url", "--push", "--all", "--", remote).splitlines()


def _tip(root: str, remote: str, place: str, branch: str, stop: Stop | None) -> str | None:
    """Ask a remote, by its name or one of its URLs, where a branch is."""
    listed = _read(root, remote, "ls-remote", "--", place, ref := f"refs/heads/{branch}", stop=stop)
    return next((line.split()[0] for line in listed.splitlines() if line.endswith(f"\t{ref}")), None)


def _listing(tips: Sequence[str], held: str | None, *options: str) -> tuple[str, ...]:
    """The command that lists what a push sends, which is the commits themselves whatever `git replace` shows."""
    excluded = [f"^{held}"] if held else []
    return ("--no-replace-objects", "rev-list", "--topo-order", *options, *tips, *excluded, "--")


def _connect(
    root: str, arguments: Sequence[str], limit_s: float, stop: Stop | None, settings: Sequence[str] = ()
) -> Ended:
    given = ("core.hooksPath=/dev/null", "core.fsmonitor=false", *settings)
    command = ["git", *(word for setting in given for word in ("-c", setting)), *arguments]
    return supervise(command, root, git.environment(_NO_PROMPTS), limit_s, apart=True, stop=stop)


def _read(root: str, remote: str, *arguments: str, stop: Stop | None) -> str:
    ended = _connect(root, arguments, FETCH_TIMEOUT_S, stop)
    if ended.status == 0:
        return ended.stdout.decode(errors="replace")
    said = without_logins(ended.tail(_SAID_CHARACTERS)).strip()
    cause = "It gave no answer in time." if ended.status is None else said.partition("\n")[0]
    raise Refusal(Code.REMOTE_FAILED, f"{remote} could not be read. {cause}", _LOG_IN.format(remote), git_said=said)


def _not_pushed(push: Push, ended: Ended, said: str) -> Refusal:
    place, rejected = f"{push.remote}/{push.branch}", _REJECTED.search(said)
    if ended.status is None:
        message = f"The push to {place} was cut short, and may or may not have arrived."
        return Refusal(Code.REMOTE_FAILED, message, f"See `git ls-remote {push.remote}`.", git_said=said)
    if rejected and rejected[1] in ("fetch first", "non-fast-forward"):
        cause, next_move = "It has commits that this push lacks.", "Remit never forces. Merge those commits in first."
    elif rejected:
        cause, next_move = f"The remote said: {rejected[1]}.", "Mend what it names."
    elif "failed to push some refs" in said and "fatal:" not in said:
        cause, next_move = "Your pre-push hook refused it.", "Mend what it names."
    else:
        cause = next((line for line in said.splitlines() if line.startswith(("fatal:", "error:"))), "git failed.")
        next_move = _LOG_IN.format(push.remote)
    partly = " Another of its URLs took the push." if _ACCEPTED.search(said) else ""
    return Refusal(Code.PUSH_REJECTED, f"The push to {place} was rejected. {cause}{partly}", next_move, git_said=said)
