"""Looking a mission up, and reading it whole."""

from remit.domain import ids
from remit.domain.brains.sight import Sight
from remit.domain.callers import Caller
from remit.domain.missions.assignments import assignment_in
from remit.domain.missions.events import Assignment, LetterPosted, MissionOpened
from remit.domain.missions.letters import Candidate, Letter
from remit.domain.missions.state import Mission
from remit.domain.refusals import Code, Refusal
from remit.projections.board import Board
from remit.service.app import App
from remit.service.brains.binding import sight_by_id
from remit.service.ports.log import View


def find_mission(view: View, seen: Sight, typed: str) -> Mission:
    """Find a mission by the start of its id. One that the caller may not see is as unknown as one that is not there."""
    board = view.of(Board)
    starting = board.starting(ids.id_prefix("msn", typed))
    found = (each.mission_id for each in starting if seen.sees(each.brain_id) and seen.shows(each.mission_id))
    return board[ids.only(found, typed, Code.UNKNOWN_MISSION, "remit board")]


def own_mission(app: App, view: View, caller: Caller, typed: str) -> Mission:
    """Find a mission that the caller may write to: one of its own brain, or any for a person in no repository."""
    seen = sight_by_id(app, view, caller)
    mission = find_mission(view, seen, typed)
    if mission.brain_id != seen.own and not seen.owner:
        next_move = "Run it in that brain's checkout, or pass `-C DIR`."
        raise Refusal(Code.BRAIN_MISMATCH, "The mission belongs to another brain.", next_move, id=mission.mission_id)
    return mission


def predecessor(app: App, view: View, caller: Caller, brain_id: str, typed: str) -> Mission:
    """Find a mission for another to come after. Its commits must be in the same repository."""
    mission = find_mission(view, sight_by_id(app, view, caller), typed)
    if mission.brain_id != brain_id:
        message, next_move = "A mission can only come after one of its own brain.", "See `remit board`."
        raise Refusal(Code.BRAIN_MISMATCH, message, next_move, id=mission.mission_id)
    return mission


def assignment_of(view: View, mission_id: str) -> Assignment:
    return assignment_in(view.events(mission_id))


def letters_of(view: View, mission_id: str) -> list[Letter]:
    return [event.letter for event in view.events(mission_id) if isinstance(event, MissionOpened | LetterPosted)]


def candidates_of(view: View, mission_id: str) -> list[Candidate]:
    return [letter.candidate for letter in letters_of(view, mission_id) if letter.candidate]


def mission_in_subject(view: View, subject: str) -> Mission:
    """The mission whose id starts the subject of one of the owner's acts."""
    mission = view.of(Board).missions.get(subject.partition(":")[0])
    if mission is None:
        raise Refusal(Code.UNKNOWN_MISSION, "There is no such mission.", "Reload the page.")
    return mission
