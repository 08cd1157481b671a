"""The candidates that "Land all" offers, in the order in which they would land, and which it leaves unticked."""

from collections.abc import Collection, Sequence
from enum import StrEnum

from remit.domain.landing.presses import is_about_candidate
from remit.domain.landing.stacks import hindrance, in_landing_order
from remit.domain.missions.letters import Decision, RedFirst
from remit.domain.missions.state import Mission
from remit.domain.values import Value
from remit.service.queries.landing_preview import CandidateCard


class Caution(StrEnum):
    """Why a candidate is not selected by default."""

    WARNING = "warning"
    PREDECESSOR = "predecessor"
    """It carries commits of a mission that is not selected."""


class Choice(Value, frozen=True):
    mission: Mission
    subjects: list[str]
    caution: Caution | None


def selection_of(cards: Sequence[CandidateCard], busy: Collection[str] = ()) -> list[Choice]:
    """Offer each candidate that is shown, but for the subjects that are `busy` in the queue already."""
    shown = {card.preview.mission.mission_id: card for card in cards if not card.preview.mission.synthetic}
    carried = {name: card.preview.carried for name, card in shown.items()}
    landing = {name for name, card in shown.items() if card.preview.is_queued or card.preview.subject in busy}
    choices = []
    for mission in in_landing_order((each.preview.mission for each in shown.values()), carried):
        if (name := mission.mission_id) in landing:
            continue
        waits = Caution.PREDECESSOR if hindrance(carried[name], landing) else None
        if not (caution := Caution.WARNING if _has_warning(shown[name]) else waits):
            landing.add(name)
        choices.append(Choice(mission, shown[name].preview.land_subjects, caution))
    return choices


def _has_warning(card: CandidateCard) -> bool:
    """Whether its card shows anything in amber or red."""
    shown, own = card.preview, card.preview.candidate
    return any(
        (
            shown.obstacle or shown.unreadable or (shown.merge and shown.merge.conflicts),
            shown.press and shown.press.refusal and is_about_candidate(shown.press.refusal),
            any(each.deserves_a_look for each in shown.carried),
            shown.fenced or shown.mission.kept,
            any(not (each.is_note or each.is_about_target) for each in shown.warnings),
            any(not concern.is_calm for concern, _ in shown.concerns),
            shown.earlier_command or shown.gate not in (None, own.command) or own.reported,
            own.red_first not in (None, RedFirst.PROVEN),
            card.opinion and card.opinion.decision != Decision.APPROVE,
        )
    )
