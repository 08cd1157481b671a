"""A branch that goes on after its work was squashed still holds those commits, which are not its next mission's."""

from collections.abc import Container
from contextlib import suppress

from remit.domain.missions.state import Mission
from remit.domain.refusals import Refusal
from remit.projections.board import Board
from remit.projections.mission_commits import MissionCommits
from remit.service.missions.clones import BrainClones
from remit.service.ports.log import View

MAX_EARLIER_MISSIONS = 5


def squashed_before(view: View, clones: BrainClones, mission: Mission, ahead: Container[str]) -> str | None:
    """Find the last commit of an earlier mission of this one's branch, if the target holds that work as a copy.

    `ahead` are the branch's commits that the target lacks. Work that was reverted since is not held.
    """
    names = view.of(MissionCommits).on_branch(mission.brain_id, mission.branch or "", MAX_EARLIER_MISSIONS)
    for other in (view.of(Board)[name] for name in names):
        work = other.candidate or other.work
        if other.phase.final and other.opened_at < mission.opened_at and work and work.commit and work.commit in ahead:
            with suppress(Refusal):
                if clones.merged_into(work.commit, work.base):
                    return work.commit
    return None
