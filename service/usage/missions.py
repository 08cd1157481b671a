"""Which mission an agent's latest responses were for."""

from remit.domain.usage.attribution import TurnSoFar, turn_start
from remit.domain.usage.state import FollowedSession, Transcript
from remit.service.ports.log import View


def turn_so_far(view: View, session: FollowedSession, transcript: Transcript) -> TurnSoFar:
    """Find an agent's mission: that of the branch which it last changed in this turn, or else of the one it stands on.

    On the target, which has no mission of its own, it is the agent's mission there, and only in a turn that changed it.
    """
    from remit.projections.board import Board  # Most reads find nothing new.
    from remit.projections.steps import Steps

    named, agent = transcript.named or session.named, transcript.agent
    board, steps, brain_id = view.of(Board), view.of(Steps), named.brain_id
    prompt = steps.last_prompt(brain_id, agent)
    since = turn_start(transcript, prompt.at if prompt else None)
    signs = (steps.last_edit(brain_id, agent), steps.last_commit(brain_id, agent))
    change = max((each for each in signs if each and each.at >= since), key=lambda each: each.at, default=None)
    mission = board.on_branch(brain_id, change.branch if change else named.branch)
    if mission is None and change:
        on_target = board.on_target(brain_id, agent) or board.on_target(brain_id, session.agent)
        mission = on_target if on_target and on_target.active_at >= since else None
    return TurnSoFar(prompt.at if prompt else since, mission.mission_id if mission else None, change is not None)
