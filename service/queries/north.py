"""North: where an agent is, the files for its task, what is known, and what to do next."""

from contextlib import suppress

from remit.domain.callers import Caller
from remit.domain.feedback.decide import Telling
from remit.domain.feedback.state import TrackedFeedback, unresolved
from remit.domain.limits import clip
from remit.domain.orientation.north import (
    FEEDBACK_TOKENS,
    LINE_BYTES,
    NO_INDEX_IN_A_SANDBOX,
    Bearings,
    North,
    OwnMission,
    fit,
    next_move,
)
from remit.domain.presences.collisions import collisions_of, describe, first_collisions
from remit.domain.presences.events import Collision, Presence
from remit.domain.ranking.survey import Anchor, Query
from remit.domain.refusals import Code, Refusal
from remit.domain.secrets import admit
from remit.projections.board import Board, BoardGroup
from remit.projections.feedback import UnheardFeedback
from remit.service.app import App
from remit.service.brains.binding import Binding, bind, sight_from
from remit.service.brains.proof import target_of
from remit.service.feedback import deliver, feedback_of, tell
from remit.service.memory import packet_claims
from remit.service.ports.log import At, View
from remit.service.presences import agent_behind, live
from remit.service.queries.sections import Sections

MAX_COLLISIONS = 5
_NOT_PROOF = "Letters, presences and notes are state. Only a receipt proves work."


def north(
    app: App, caller: Caller, task: str | None = None, at: At = None, *, record: bool = True, with_feedback: bool = True
) -> North:
    """Compose north, and record the claims and feedback that it serves. `record=False` is for measuring its size."""
    task, binding, sections = admit(task, "task").strip() if task else "", bind(app, caller), Sections()
    brain, checkout = binding.brain, binding.checkout
    surveyed = sections.read("anchors", lambda: _anchors(app, caller, binding, task)) if task else None
    anchors, gaps = surveyed or ((), ())
    tip = app.places.tip(checkout.common_dir, checkout.branch) if checkout.branch and at is None else None
    uses_up = record and at is None and bool(caller.marker or caller.agent)  # A person only reads it.
    told = sections.read("feedback", lambda: _feedback(app, binding, caller, tip, at, uses_up) if with_feedback else [])
    with app.log.read(at) as view:
        paths = [anchor.path for anchor in anchors]
        context = sections.read(
            "claims", lambda: packet_claims.claims_for(app, view, brain, task, paths, root=checkout.root)
        )
        bell = sections.read("the bell", lambda: view.of(Board).count([brain.brain_id], BoardGroup.WAITING))
        mission = sections.read("this branch's mission", lambda: _mission(app, view, binding))
        open_point = sections.read("feedback", lambda: _unresolved(view, mission, tip))
        present = sections.read("presences", lambda: live(app, view, brain.brain_id))
        found, left_out = _collisions(present or [], caller.agent)
        fitted = fit(
            North(
                binding=_bearings(binding, caller),
                anchors=anchors,
                claims=context.memory + context.process if context else (),
                bell=bell,
                mission=mission,
                other_agents=None if present is None else sum(each.agent_id != caller.agent for each in present),
                next_move=next_move(
                    caller,
                    collides=bool(found and caller.agent),
                    mission=mission,
                    unresolved=open_point,
                    anchored=bool(anchors),
                    asked=bool(task) and gaps != (NO_INDEX_IN_A_SANDBOX,),
                ),
                honest_gaps=(*(f"Collision: {describe(each)}" for each in found), *gaps),
                non_claims=(*sections.dropped, *(() if task else ("No task was given, so no anchors.",)), _NOT_PROOF),
                left_out={"collisions": left_out} if left_out else {},
                feedback=tuple(told or ()),
            )
        )
        shown = {note.claim_id for note in fitted.claims}
        served = [note for note in context.memory + context.process if note.claim_id in shown] if context else []
        is_news = record and at is None and context and packet_claims.is_news(view, context, served)
    if is_news and context:
        with suppress(Refusal, OSError), app.log.transaction() as log:
            packet_claims.record_served(log, context, served, caller.agent)
    return fitted


def _anchors(app: App, caller: Caller, binding: Binding, task: str) -> tuple[tuple[Anchor, ...], tuple[str, ...]]:
    from remit.service.ranking import with_brain_context  # Only a task needs the ranker.

    with app.log.read() as view:
        query = with_brain_context(view, binding.brain.brain_id, Query(task))
    try:
        survey = app.codemap.survey(binding.checkout, app.changes.snapshot(binding.checkout), query)
    except (Refusal, OSError) as error:
        if isinstance(error, Refusal) and error.code in (Code.NEEDS_INGEST, Code.UNSCOPABLE):
            return (), (error.message,)
        if caller.sandboxed:  # Only a state of the worktree that is indexed already can be read there.
            return (), (NO_INDEX_IN_A_SANDBOX,)
        raise
    return survey.anchors, survey.gaps


def _mission(app: App, view: View, binding: Binding) -> OwnMission | None:
    mission = view.of(Board).on_branch(binding.brain.brain_id, binding.checkout.branch)
    if mission is None or not sight_from(view, mission.brain_id).shows(mission.mission_id):
        return None
    from remit.service.queries.mission_states import MissionStates  # Only a branch with a mission needs git.

    states = MissionStates(app, view)
    [seen] = states.current([mission])
    return OwnMission(seen.mission_id, seen.phase, seen.title, states.state(seen))


def _feedback(app: App, binding: Binding, caller: Caller, tip: str | None, at: At, uses_up: bool) -> list[str]:
    """Tell the branch's unheard feedback. A log that cannot be written leaves it to be told again."""
    brain, checkout, names = binding.brain, binding.checkout, app.places.branch_names(binding.checkout)
    with app.log.read(at) as view:
        if not view.of(UnheardFeedback).any_for(brain.brain_id, names):
            return []
    target, agent = target_of(app, brain, checkout.root), agent_behind(app, caller, checkout.branch)

    def telling(view: View) -> Telling:
        unheard = view.of(UnheardFeedback).on_branch(brain.brain_id, names, target)
        return tell(view, brain.brain_id, unheard, agent, tip, FEEDBACK_TOKENS)

    if uses_up:
        with suppress(Refusal, OSError), app.log.transaction() as log:
            return deliver(log, telling(log))
    with app.log.read(at) as view:
        return telling(view).messages


def _unresolved(view: View, own: OwnMission | None, tip: str | None) -> TrackedFeedback | None:
    mission = view.of(Board)[own.mission_id] if own else None
    return unresolved(feedback_of(view, mission), mission, tip) if mission else None


def _collisions(present: list[Presence], agent: str | None) -> tuple[list[Collision], int]:
    """List a named agent's own collisions, or else the brain's, with the number left out."""
    if agent is None:
        return first_collisions(present, MAX_COLLISIONS)
    found = [found for own in present if own.agent_id == agent for found in collisions_of(own, present)]
    return found[:MAX_COLLISIONS], len(found[MAX_COLLISIONS:])


def _bearings(binding: Binding, caller: Caller) -> Bearings:
    brain, checkout = binding.brain, binding.checkout
    root = checkout.root if len(checkout.root.encode()) <= LINE_BYTES else clip(checkout.root, LINE_BYTES)
    return Bearings(brain.name, brain.brain_id, root, checkout.branch and clip(checkout.branch, 120), caller.agent)
