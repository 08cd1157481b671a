"""The candidates that "Land all" offers, in the order in which they would land, and which it leaves unticked."""

from collections.abc import Collection, Sequence

from remit.domain.landing.cautions import Caution, change_needs_a_look, proof_needs_a_look, was_objected_to
from remit.domain.landing.stacks import hindrance, in_landing_order
from remit.domain.missions.state import Mission
from remit.domain.values import Value
from remit.service.queries.landing_preview import CandidateCard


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
    shown, concerns = card.preview, (concern for concern, _ in card.preview.concerns)
    return (
        bool(shown.obstacle or shown.unreadable or (shown.merge and shown.merge.conflicts))
        or change_needs_a_look(shown.mission, shown.warnings, concerns, shown.carried, is_fenced=bool(shown.fenced))
        or proof_needs_a_look(shown.candidate, shown.gate, gate_has_changed=bool(shown.earlier_command))
        or was_objected_to(
            shown.press.refusal if shown.press else None, card.opinion.decision if card.opinion else None
        )
    )
