"""Finding the ungated work, such as a sub-agent's, that was signed with a batch and lands within its candidates."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from remit.domain.landing.batches import commit_in
from remit.domain.landing.events import LandingStamped
from remit.domain.landing.merged_work import names_merged_work
from remit.domain.refusals import Refusal
from remit.service.app import App
from remit.service.missions.lookup import mission_in_subject
from remit.service.missions.observation import observe_mission


class CarriedWork(NamedTuple):
    mission_id: str
    tree: str
    carrier: LandingStamped
    """The stamp of the first candidate that holds it."""


def carried_work(app: App, root: str, clones: Sequence[str], stamps: Sequence[LandingStamped]) -> list[CarriedWork]:
    """List that work, and record how its branches stand. Ask before the target moves, or all would look finished."""
    first, found = stamps[0], []
    for subject in filter(names_merged_work, first.stamp.subjects):
        with suppress(Refusal):  # Its mission then stays open, which is no reason to stop a landing.
            with app.log.read() as view:
                mission, commit = mission_in_subject(view, subject), commit_in(subject)
            for each in stamps if mission.brain_id == first.brain_id else ():
                brought = app.previews.commits(root, clones, each.receipt.commit, first.onto or first.old_tip)
                if any(one.commit == commit for one in brought):
                    observe_mission(app, mission.mission_id)
                    found.append(CarriedWork(mission.mission_id, app.repositories.tree(root, commit), each))
                    break
    return found
