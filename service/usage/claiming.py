"""Counting for a mission what was spent on its work before it was opened."""

from remit.domain.instants import Instant
from remit.domain.missions.state import Mission
from remit.domain.usage import attribution, decide
from remit.projections.spending import Spending
from remit.projections.transcripts import Transcripts
from remit.projections.work import Work
from remit.service.ports.log import Transaction


def claim_spends(log: Transaction, mission: Mission, agent: str, edited_at: Instant) -> None:
    """Move to a mission what a session has spent for none, from the start of the turn that was under way at an edit."""
    work = log.of(Work)
    if (seen := work.doing(mission.brain_id, agent, log.now).seen) is None:
        return
    turn = work.doing(mission.brain_id, agent, edited_at).piece
    spends = log.of(Spending).numbered(seen.session_id, 0)
    moved = attribution.claimed(spends, mission.brain_id, mission.mission_id, turn.started_at if turn else edited_at)
    own = next((each for each in log.of(Transcripts).files_of(seen.session_id) if not each.is_a_subagents), None)
    if moved and own:
        log.append(decide.reassign(seen.session_id, mission.brain_id, own, moved, log.now))
