"""What a branch's agent hears when the landing queue sets its candidate aside."""

from collections.abc import Collection

from remit.domain.feedback import decide
from remit.domain.feedback.events import FeedbackLeft
from remit.domain.landing.batches import SetAside
from remit.domain.landing.events import LandingRefused
from remit.domain.missions.state import Mission


def feedback_on(
    mission: Mission, refused: LandingRefused, aside: SetAside, landed: Collection[str]
) -> list[FeedbackLeft]:
    """Tell of a conflict or a red gate, if the agent can see the same by merging the target as it now is."""
    commit, at = refused.commit, refused.at
    if not (mission.offers(commit) and aside.holds_with(landed)):
        return []
    if aside.red:
        return [decide.red_gate(mission, commit, aside.red, at, target=aside.target)]
    return [decide.conflict(mission, commit, aside.target, refused.paths, at)] if aside.target else []
