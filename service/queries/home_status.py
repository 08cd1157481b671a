"""What frames every page of the Hall, and what an open page asks for to stay up to date."""

from remit.domain.brains.state import Brain
from remit.domain.missions.state import Mission
from remit.domain.passkeys.keyring import Keyring
from remit.projections.board import Board, BoardGroup
from remit.projections.brains import Brains
from remit.projections.passkeys import Passkeys
from remit.service.ports.log import View


def brains(view: View) -> list[Brain]:
    return view.of(Brains).all()


def brain_named(view: View, name: str) -> Brain | None:
    return view.of(Brains).named(name)


def keyring(view: View) -> Keyring:
    return view.of(Passkeys).keyring()


def mission_title(view: View, mission_id: str) -> str | None:
    mission = view.of(Board).missions.get(mission_id)
    return mission.title if mission else None


def newest_candidates(view: View, limit: int) -> list[Mission]:
    return view.of(Board).in_group([brain.brain_id for brain in brains(view)], BoardGroup.WAITING, limit)
