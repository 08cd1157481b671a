"""Which missions build on which, in one view of the log."""

from remit.domain.attempts.state import open_question
from remit.domain.missions.state import Mission
from remit.domain.plans.dependencies import Dependencies
from remit.projections.attempts import Attempts
from remit.projections.board import Board
from remit.service.ports.log import View


def dependencies(view: View) -> Dependencies:
    def is_asking(mission: Mission) -> bool:
        return open_question(view.of(Attempts).open_for(mission.mission_id), mission) is not None

    return Dependencies(view.of(Board).in_place_of, is_asking)
