"""Gathering what an agent did: the slow part of a debrief, done with no lock."""

from msgspec.structs import replace

from remit.domain.callers import Caller
from remit.domain.checkouts import Checkout
from remit.domain.delegation.changes import Change, ChangeStatus
from remit.domain.delegation.decide import require_same_brain
from remit.domain.delegation.diffs import changes_in
from remit.domain.delegation.grades import Check, Outcome, Seen, Source
from remit.domain.delegation.grading import charge
from remit.domain.delegation.state import Delegation
from remit.domain.limits import MAX_DIFF_BYTES, within
from remit.domain.paths import EVERYTHING
from remit.domain.refusals import Code, Refusal
from remit.domain.secrets import admit, admit_command
from remit.domain.values import Value
from remit.service.app import App
from remit.service.brains.binding import bind


class DebriefRequest(Value, frozen=True):
    delegation_id: str | None = None
    """Or a unique prefix. Without it, the report's; without that, this worktree's only live delegation."""
    outcome: Outcome | None = None
    """Outranks the report's. With neither, the outcome is `partial` and `outcome_unstated`."""
    report: str | None = None
    """The agent's last message."""
    findings: tuple[str, ...] = ()
    evidence: str | None = None
    verify: str | None = None
    """A shell command to run in the worktree."""
    checks: tuple[Check, ...] = ()
    """Gates that have already run on this work."""
    subagent: str | None = None
    worktree: str | None = None
    """An absolute path."""
    diff: str | None = None
    touched: tuple[str, ...] | None = None
    edited_by_others: frozenset[str] = frozenset()
    """Repository paths that only other agents were seen to edit. They are not charged."""
    id_is_certain: bool = False
    """The caller watched this agent get this packet, so another id in its report is a slip, not a mismatch."""


def observe(app: App, caller: Caller, delegation: Delegation, request: DebriefRequest, claimed: Outcome | None) -> Seen:
    if request.diff is not None and request.touched is not None:
        raise Refusal(Code.INVALID_INPUT, "A diff and touched paths were both given.", "Give one of them.")
    evidence = admit(request.evidence or "", "evidence").strip() or None
    command = None if request.verify is None else _command(request.verify)
    checkout = _worktree(app, caller, delegation, request)
    source, changes = _given_changes(app, caller, checkout, delegation, request)
    seen = Seen(changes, claimed, source, evidence, request.checks)
    if checkout is None:
        if source is Source.WORKTREE or command:
            raise _gone(request.worktree or delegation.baseline.root)
        return seen
    mapped, fences = delegation.delegated.baseline.snapshot, delegation.packet.scope.must_not_touch
    found = app.changes.since(checkout, delegation.baseline, fences, mapped)
    seen = charge(replace(seen, worktree=checkout.root), found, request.edited_by_others)
    # Run last, so that what it leaves behind is not charged to the agent.
    return replace(seen, checks=(*seen.checks, app.changes.verify(checkout, command))) if command else seen


def _command(command: str) -> str:
    if not command.strip():  # A shell would run it and succeed.
        raise Refusal(Code.INVALID_INPUT, "The command to verify with is empty.", "Give a command, or leave it out.")
    return admit_command(command)


def _worktree(app: App, caller: Caller, delegation: Delegation, request: DebriefRequest) -> Checkout | None:
    """The worktree to grade: the one named, else the agent's own, else the caller's. None if it is gone."""
    folder = request.worktree or caller.cwd
    if not request.worktree and (delegation.rebound or app.places.locate(folder) is None):
        folder = delegation.baseline.root
        found = app.places.locate(folder)
        if found is None or found.root != folder:  # What is left of a worktree may lie inside another.
            return None
    if not app.places.exists(folder):
        return None
    binding = bind(app, replace(caller, cwd=folder))
    require_same_brain(delegation, binding.brain.brain_id, binding.checkout.root)
    return binding.checkout


def _given_changes(
    app: App, caller: Caller, checkout: Checkout | None, delegation: Delegation, request: DebriefRequest
) -> tuple[Source, tuple[Change, ...]]:
    checkout = checkout or Checkout(delegation.baseline.root, "", "", None)
    if request.diff is not None:
        within("diff", len(request.diff), MAX_DIFF_BYTES)
        return Source.DIFF, tuple(_rooted(app, checkout, change) for change in changes_in(request.diff))
    if request.touched is None:
        return Source.WORKTREE, ()
    inside = f"{caller.cwd}/".startswith(f"{checkout.root}/")
    cwd = caller.cwd if inside else checkout.root
    paths = {app.places.repository_path(checkout, cwd, admit(path, "path")) for path in request.touched}
    for path in paths:
        _require_file(app, checkout, path)
    return Source.TOUCHED, tuple(Change(path, ChangeStatus.TOUCHED) for path in sorted(paths))


def _require_file(app: App, checkout: Checkout, path: str) -> None:
    """Refuse a folder: classed as one path, it would hide a fenced file in it. A submodule really is one path."""
    inside = app.places.names(f"{checkout.root}/{path}")
    if path == EVERYTHING or (inside and ".git" not in inside):
        message = f"{path!r} is a folder, and only files are graded."
        raise Refusal(Code.INVALID_INPUT, message, "Give --touched once for each file.", path=path)


def _rooted(app: App, checkout: Checkout, change: Change) -> Change:
    """Spell a path from the root. `diff -u` names files as they were typed, which could miss a fence."""
    if {"", ".", ".."}.isdisjoint(change.path.split("/")):
        return change
    return replace(change, path=app.places.repository_path(checkout, checkout.root, change.path))


def _gone(worktree: str) -> Refusal:
    return Refusal(
        Code.INVALID_INPUT,
        f"The worktree {worktree} is not there.",
        "Name the one that holds the work with --worktree, or give the change with --diff or --touched.",
        worktree=worktree,
    )
