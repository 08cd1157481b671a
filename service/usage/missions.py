"""Which mission an agent's latest responses were for."""

from remit.domain.usage.state import FollowedSession, Transcript
from remit.service.ports.log import View


def mission_at_work(view: View, session: FollowedSession, transcript: Transcript) -> tuple[str | None, bool]:
    """Give an agent's mission, and whether the agent has ever changed a file in its brain.

    The mission is that of the branch which it has changed since the last read, or else of the one where it stands.
    On the target, which has no mission of its own, it is the agent's mission there, and only in a turn that changed it.
    """
    from remit.projections.board import Board  # Most reads find nothing new.
    from remit.projections.steps import Steps

    named, agent = transcript.named or session.named, transcript.agent
    board, steps, brain_id = view.of(Board), view.of(Steps), named.brain_id
    signs = (steps.last_edit(brain_id, agent), steps.last_commit(brain_id, agent))
    recent = sorted((each for each in signs if each and each.at >= (transcript.read_at or "")), key=lambda s: s.at)
    mission = board.on_branch(brain_id, recent[-1].branch if recent else named.branch)
    if mission is None and recent:
        on_target = board.on_target(brain_id, agent) or board.on_target(brain_id, session.agent)
        is_current = on_target and on_target.active_at >= (transcript.read_at or "")
        mission = on_target if is_current else None
    return mission.mission_id if mission else None, any(signs)
