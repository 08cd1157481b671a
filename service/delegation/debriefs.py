"""Gathering what an agent did, and grading it exactly once."""

from collections.abc import Callable

from msgspec.structs import asdict, replace

from remit.domain.callers import Caller, admit_name
from remit.domain.checkouts import Checkout
from remit.domain.delegation import decide
from remit.domain.delegation.events import Graded
from remit.domain.delegation.grades import Check, Grade, Outcome, Seen, Source
from remit.domain.delegation.grading import charge, charge_only, doubt_baseline, doubt_elsewhere, grade, non_claims_of
from remit.domain.delegation.last_message import read_last_message
from remit.domain.delegation.learned_paths import Learned
from remit.domain.delegation.packet import Packet
from remit.domain.delegation.recorded_paths import list_breaches
from remit.domain.delegation.state import Delegation
from remit.domain.memory.decide import Statement
from remit.domain.memory.events import Subject
from remit.domain.refusals import Code, Refusal
from remit.domain.secrets import admit, admit_command
from remit.domain.values import Value
from remit.projections.delegations import Delegations
from remit.service.app import App
from remit.service.brains.binding import bind, sight_by_id
from remit.service.delegation import given_changes
from remit.service.delegation.changed_places import places_changed
from remit.service.delegation.lookup import find_delegation, load_delegation
from remit.service.delegation.primary_checkout import with_writes_outside
from remit.service.memory.commands import author_claim
from remit.service.ports.log import Transaction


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
    """A shell command to prove the worktree's code with."""
    stop: Callable[[], bool] | None = None
    """Once it says so, that command is interrupted."""
    checks: tuple[Check, ...] = ()
    """Gates that have already run on this work."""
    subagent: str | None = None
    worktree: str | None = None
    """An absolute path."""
    diff: str | None = None
    touched: tuple[str, ...] | None = None
    edited_by_others: frozenset[str] = frozenset()
    """Repository paths that only other agents were seen to edit. They are not charged."""
    is_own: Callable[[str], bool] | None = None
    """Whether a changed path can only be this agent's work. It is asked after the diff, and any other is nobody's."""
    edited_early: frozenset[str] = frozenset()
    """Repository paths that it was seen to edit, if its baseline may have been taken after it began."""
    task_hidden: bool = False
    id_is_certain: bool = False
    """The caller watched this agent get this packet, so another id in its report is a slip, not a mismatch."""


class Debrief(Grade, frozen=True):
    """The answer to a debrief: the grade, with what was seen, said and learned."""

    delegation_id: str
    subagent: str | None
    deviations: tuple[str, ...]
    findings: tuple[str, ...]
    learned: Learned
    non_claims: tuple[str, ...]
    seen: Seen

    @classmethod
    def of(cls, packet: Packet, event: Graded, whole: Seen) -> "Debrief":
        """The answer lists every path that was seen, even where the event has no room for them."""
        seen = replace(event.seen, changes=whole.changes, unlisted=whole.unlisted, uncharged=whole.uncharged)
        return cls(
            **asdict(grade(packet, seen) if event.seen.unlisted else event.grade),
            delegation_id=event.delegation_id,
            subagent=event.subagent,
            deviations=event.deviations,
            findings=event.findings,
            learned=event.learned,
            non_claims=tuple(non_claims_of(seen)),
            seen=seen,
        )


def debrief(app: App, caller: Caller, request: DebriefRequest) -> Debrief:
    said = read_last_message(admit(request.report or "", "report"))
    said = replace(said, findings=(*said.findings, *(admit(finding, "finding") for finding in request.findings)))
    delegation = find(app, caller, said.delegation_id if request.delegation_id is None else request.delegation_id)
    if not request.id_is_certain:
        decide.require_own_report(delegation, said)
    decide.require_ungraded(delegation)  # Checked again under the lock; this spares a second run of --verify.
    name = delegation.delegation_id
    subagent = None if request.subagent is None else admit_name(request.subagent)
    observed = observe(app, caller, delegation, request, request.outcome or said.outcome, subagent)

    def record(log: Transaction) -> Debrief:
        delegation = load_delegation(log, name)
        siblings = log.of(Delegations).siblings(name, observed.worktree or delegation.baseline.root)
        seen = replace(observed, siblings=siblings)
        event = decide.debrief(delegation, seen, said, subagent, caller.agent, log.now)
        claim_ids = {}
        for new in decide.claims_left(delegation.packet, event):
            claim_ids[new] = author_claim(log, event.brain_id, statement_of(new, name))
        event = decide.cite_claims(event, claim_ids)
        log.append(event, *list_breaches(delegation.packet, event, seen.changes))
        return Debrief.of(delegation.packet, event, seen)

    return app.log.transact(record)


def statement_of(claim: decide.LeftClaim, delegation_id: str) -> Statement:
    return Statement(claim.text, claim.author, claim.kind, Subject(claim.paths), delegation_id)


def find(app: App, caller: Caller, typed: str | None) -> Delegation:
    if typed is None:
        binding = bind(app, caller)
        with app.log.read() as view:
            typed = decide.only_live(view.of(Delegations).live(binding.brain.brain_id, view.now), binding.checkout.root)
    with app.log.read() as view:
        return find_delegation(view, sight_by_id(app, view, caller), typed)


def observe(
    app: App,
    caller: Caller,
    delegation: Delegation,
    request: DebriefRequest,
    claimed: Outcome | None,
    subagent: str | None,
) -> Seen:
    """Gather what the agent did. This is the slow part of a debrief, so it takes no lock."""
    if request.diff is not None and request.touched is not None:
        raise Refusal(Code.INVALID_INPUT, "A diff and touched paths were both given.", "Give one of them.")
    evidence = admit(request.evidence or "", "evidence").strip() or None
    command = None if request.verify is None else _command(request.verify)
    checkout = _worktree(app, caller, delegation, request)
    if checkout is None and (command or (request.diff is None and request.touched is None)):
        raise _gone(request.worktree or delegation.baseline.root)
    mapped, fences = delegation.delegated.baseline.snapshot, delegation.packet.scope.must_not_touch
    found = app.changes.since(checkout, delegation.baseline, fences, mapped) if checkout else None
    place = checkout or Checkout(delegation.baseline.root, "", "", None)
    seen = Seen((), claimed, Source.WORKTREE, evidence, request.checks, task_hidden=request.task_hidden)
    patches: dict[str, list[str]] = {}
    if request.diff is not None:
        changed = {*found.unlike_packet, *(change.path for change in found.changes)} if found else set()
        offered = {each.path for each in delegation.packet.places}
        changes, patches = given_changes.in_diff(app, place, caller.cwd, request.diff, changed, offered)
        seen = replace(seen, source=Source.DIFF, changes=changes)
    elif request.touched is not None:
        changes = given_changes.touched(app, place, caller.cwd, request.touched)
        seen = replace(seen, source=Source.TOUCHED, changes=changes)
    if found:
        seen = charge(replace(seen, worktree=place.root), found, request.edited_by_others)
    seen = doubt_baseline(seen, request.edited_early)
    if request.is_own:
        seen = charge_only(seen, set(filter(request.is_own, (change.path for change in seen.changes))))
    if seen.source is Source.WORKTREE or request.id_is_certain:  # A grader who gives the change gives all of it.
        seen = with_writes_outside(app, delegation, seen, seen.worktree or request.worktree or place.root, subagent)
        if checkout and (elsewhere := app.changes.fenced_elsewhere(checkout, delegation.baseline, fences)):
            with app.log.read() as view:
                others = view.of(Delegations).contemporaries(delegation.packet.delegation_id)
            seen = doubt_elsewhere(seen, elsewhere, [(each.worktree, each.touched or ()) for each in others])
    seen = replace(seen, places_changed=places_changed(app, delegation, seen, found, patches))
    if checkout and command:  # Last, so that what it leaves behind is not charged to the agent.
        seen = replace(seen, checks=(*seen.checks, _verify(app, delegation, checkout, command, request.stop)))
    return seen


def _verify(
    app: App, delegation: Delegation, checkout: Checkout, command: str, stop: Callable[[], bool] | None
) -> Check:
    from remit.service.proofs import verify  # A hook's debrief runs no command.

    return verify(app, delegation.brain_id, checkout.root, command, delegation.baseline.snapshot.head, stop)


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
    decide.require_same_brain(delegation, binding.brain.brain_id, binding.checkout.root)
    return binding.checkout


def _gone(worktree: str) -> Refusal:
    return Refusal(
        Code.INVALID_INPUT,
        f"The worktree {worktree} is not there.",
        "Name the one that holds the work with --worktree, or give the change with --diff or --touched.",
        worktree=worktree,
    )
