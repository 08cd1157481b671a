"""Which candidates "Land all" leaves unticked: those whose card shows anything in amber or red."""

from collections.abc import Iterable
from enum import StrEnum

from remit.domain.landing.concerns import Concern
from remit.domain.landing.events import LandingRefused
from remit.domain.landing.presses import is_about_candidate
from remit.domain.landing.stacks import Predecessor
from remit.domain.missions.letters import Candidate, Decision, RedFirst
from remit.domain.missions.state import Mission
from remit.domain.missions.warnings import CandidateWarning


class Caution(StrEnum):
    """Why a candidate is not selected by default."""

    WARNING = "warning"
    PREDECESSOR = "predecessor"
    """It carries commits of a mission that is not selected."""


def change_needs_a_look(
    mission: Mission,
    warnings: Iterable[CandidateWarning],
    concerns: Iterable[Concern],
    carried: Iterable[Predecessor],
    *,
    is_fenced: bool,
) -> bool:
    """Whether what would land holds something that a green gate does not answer for."""
    return (
        is_fenced
        or bool(mission.kept)
        or any(not (each.is_note or each.is_about_target) for each in warnings)
        or any(not each.is_calm for each in concerns)
        or any(each.deserves_a_look for each in carried)
    )


def proof_needs_a_look(candidate: Candidate, gate: str | None, *, gate_has_changed: bool) -> bool:
    """Whether its proof is anything less than a run, by Remit, of the `gate` that held at the last stamp and today."""
    is_other_gate = gate_has_changed or gate not in (None, candidate.command)
    return is_other_gate or candidate.reported or candidate.red_first not in (None, RedFirst.PROVEN)


def was_objected_to(refused: LandingRefused | None, judged: Decision | None) -> bool:
    """Whether an earlier landing or the judge found fault with it."""
    return bool(refused and is_about_candidate(refused)) or judged not in (None, Decision.APPROVE)
