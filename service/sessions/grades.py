"""Grading a sub-agent at its stop, and again at each later one."""

from collections.abc import Callable

from msgspec.structs import replace

from remit.domain.callers import Caller
from remit.domain.checkouts import Checkout
from remit.domain.delegation.state import Delegation
from remit.domain.instants import Instant
from remit.domain.refusals import Code, Refusal
from remit.domain.sessions import decide
from remit.domain.sessions.authorship import Authorship, authorship, continued
from remit.domain.sessions.match_spawn import SpawnMatch
from remit.projections.steps import Steps
from remit.service.app import App
from remit.service.delegation.debriefs import Debrief, DebriefRequest, debrief
from remit.service.delegation.lifecycle import withdraw
from remit.service.delegation.lookup import load_delegation
from remit.service.delegation.primary_checkout import edits_in
from remit.service.sessions.hook import Hook
from remit.service.sessions.subagents import measured_at


def grade(hook: Hook, known: SpawnMatch) -> None:
    """Debrief a sub-agent that has stopped, and leave its parent a notice if the grade is bad."""
    app, child, asked, delegation_id = hook.app, known.child, known.spawn.asked, known.spawn.delegation_id
    if delegation_id is None or child.worktree is None:
        return
    with app.log.read() as view:
        delegation = load_delegation(view, delegation_id)
        unheard = view.of(Steps).waiting(delegation.brain_id, child.name)
        is_early = known.spawn.came_late and not measured_at(view, asked.session_id, child.name, child.started_at)
    if not decide.is_gradable(known.spawn, unheard):
        with app.log.transaction() as log:
            withdraw(log, delegation_id)
        return
    found = app.places.locate(child.worktree)
    checkout = found if found and found.root == child.worktree else None

    def is_later(path: str) -> bool:
        """The parent goes on while this is graded, and its steps are recorded only afterwards."""
        return hook.arrival.precedes_change_of(f"{child.worktree}/{path}")

    changed = _authorship(hook, known, delegation, child.worktree, checkout, is_later)
    request = DebriefRequest(
        delegation_id,
        report=child.report,
        subagent=child.name,
        worktree=child.worktree,
        # Of a worktree that is gone, the edits that were seen are all that is known.
        touched=None if checkout else tuple(f"./{path}" for path in changed.own),
        edited_by_others=changed.by_others,
        is_own=lambda path: path in changed.own or (changed.rest_is_own and not is_later(path)),
        edited_early=changed.own if is_early else frozenset(),
        task_hidden=asked.hidden,
        id_is_certain=True,
    )
    parent = replace(hook.caller, cwd=asked.worktree, agent=asked.parent)
    if graded := _debrief(app, parent, known, delegation, request):
        with app.log.transaction() as log:
            log.append(*decide.report_grade(asked, delegation_id, graded, graded.seen, log.now, delegation.debriefed))


def _debrief(
    app: App, caller: Caller, known: SpawnMatch, delegation: Delegation, request: DebriefRequest
) -> Debrief | None:
    try:
        if known.child.continued_at and delegation.debriefed:
            from remit.service.delegation.amendments import regrade  # Most sub-agents stop once.

            return regrade(app, caller, delegation, request, known.child.name)
        return debrief(app, caller, request)
    except Refusal as refusal:
        if refusal.code is Code.ALREADY_DEBRIEFED:  # An agent did its own bookkeeping.
            return None
        next_move = f"Run `remit debrief {delegation.delegation_id}` in the worktree that holds the work."
        raise Refusal(refusal.code, refusal.message, next_move, **refusal.evidence) from refusal


def _authorship(
    hook: Hook,
    known: SpawnMatch,
    delegation: Delegation,
    worktree: str,
    checkout: Checkout | None,
    is_later: Callable[[str], bool],
) -> Authorship:
    app, child, asked = hook.app, known.child, known.spawn.asked

    def since(start: Instant) -> Authorship:
        with app.log.read() as view:
            edits = edits_in(view, worktree, delegation.baseline.nested, start)
            shells = view.of(Steps).shell_users(worktree, min(start, child.beside_others_since or start))
        return authorship(child, asked.parent, hook.event.authors, edits, shells)

    whole = since((child.started_at if delegation.rebound else None) or asked.at)
    if child.continued_at is None or delegation.debriefed is None:
        return whole
    with app.log.read() as view:
        measured = measured_at(view, asked.session_id, child.name, child.continued_at)
    fences, mapped = delegation.packet.scope.must_not_touch, delegation.delegated.baseline.snapshot
    changes = app.changes.since(checkout, measured.baseline, fences, mapped).changes if measured and checkout else ()
    charged = whole.own | {change.path for change in delegation.debriefed.seen.changes}
    changed_again = {each.path for each in changes if not is_later(each.path)}
    return continued(charged, since(child.continued_at), changed_again, whole.by_others)
