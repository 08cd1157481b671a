"""Debriefing a sub-agent that has stopped, and leaving word for its parent."""

from msgspec.structs import replace

from remit.domain.callers import Caller
from remit.domain.refusals import Code, Refusal
from remit.domain.sessions.match_spawn import Tie
from remit.domain.sessions.notices import bad_news
from remit.domain.sessions.steps import NoticeLeft
from remit.projections.steps import Steps
from remit.service.app import App
from remit.service.delegation.debriefs import DebriefRequest, debrief
from remit.service.delegation.lookup import load_delegation


def grade_child(app: App, caller: Caller, tie: Tie) -> None:
    child, asked, delegation_id = tie.child, tie.spawn.asked, tie.spawn.delegation_id
    if delegation_id is None or child.worktree is None:
        return
    with app.log.read() as view:
        measured_at = child.started_at if load_delegation(view, delegation_id).rebound else None
        edits = view.of(Steps).edits_in(child.worktree, measured_at or asked.at)
    own = {edit.path for edit in edits if edit.agent == child.name}
    checkout = app.places.locate(child.worktree)
    # If it is gone, the edits that were seen are all that is known.
    is_gone = checkout is None or checkout.root != child.worktree
    request = DebriefRequest(
        delegation_id,
        report=child.report,
        subagent=child.name,
        worktree=child.worktree,
        touched=tuple(f"./{path}" for path in own) if is_gone else None,
        edited_by_others=frozenset(edit.path for edit in edits) - own,
        id_is_certain=True,
    )
    try:
        graded = debrief(app, replace(caller, cwd=asked.worktree, agent=asked.parent), request)
    except Refusal as refusal:
        if refusal.code is Code.ALREADY_DEBRIEFED:  # An agent did its own bookkeeping.
            return
        next_move = f"Run `remit debrief {delegation_id}` in the worktree that holds the work."
        raise Refusal(refusal.code, refusal.message, next_move, **refusal.evidence) from refusal
    if text := bad_news(delegation_id, asked.title, graded):
        with app.log.transaction() as log:
            log.append(NoticeLeft(asked.brain_id, asked.parent, text, at=log.now))
