"""What came of the missions that money was spent on."""

from collections.abc import Sequence

from msgspec.structs import replace

from remit.domain.events import Event
from remit.domain.gates import GateResult
from remit.domain.instants import Instant
from remit.domain.landing.events import ReceiptImported, Way
from remit.domain.missions.events import BranchObserved, GateRan, LetterPosted, WorkReverted, is_sent_back
from remit.domain.values import Value

RATES_FROM = 10
"""A share of fewer missions says more about luck than about a model, so it has only its counts."""


class MissionFate(Value, frozen=True, omit_defaults=True):
    landed: bool = False
    """It has been in the target, with a stamp or without."""
    first_gate: bool | None = None
    """Whether the first gate that came to a verdict was green."""
    sent_back: bool = False
    reverted_by: str | None = None
    commits: tuple[str, ...] = ()
    """Those that a revert of it could name."""
    span: tuple[str, str] | None = None
    """Its base and its last commit."""


class Portion(Value, frozen=True):
    count: int
    of: int
    rate: float | None

    @classmethod
    def among(cls, answers: Sequence[bool]) -> "Portion":
        return cls(sum(answers), len(answers), sum(answers) / len(answers) if len(answers) >= RATES_FROM else None)


class Outcomes(Value, frozen=True):
    landed: Portion
    """Of the missions worked on."""
    first_gate: Portion
    """Of those that were gated."""
    sent_back: Portion
    reverted: Portion
    """Of those that landed."""
    missions_cost_usd: float | None
    """What all the missions cost, landed or not. None if any of that has no price."""
    cost_per_landed_usd: float | None
    """That, for each that landed. Like the other rates, it is None for too few missions."""

    @classmethod
    def of(cls, fates: Sequence[MissionFate], cost_usd: float | None) -> "Outcomes":
        landed = [each for each in fates if each.landed]
        has_rate = landed and len(fates) >= RATES_FROM
        return cls(
            landed=Portion.among([each.landed for each in fates]),
            first_gate=Portion.among([each.first_gate for each in fates if each.first_gate is not None]),
            sent_back=Portion.among([each.sent_back for each in fates]),
            reverted=Portion.among([each.reverted_by is not None for each in landed]),
            missions_cost_usd=cost_usd,
            cost_per_landed_usd=round(cost_usd / len(landed), 9) if has_rate and cost_usd is not None else None,
        )


def note_revert(
    mission_id: str, brain_id: str, fate: MissionFate, commit: str | None, at: Instant
) -> list[WorkReverted]:
    """Record the revert that git shows now, or that it shows none, unless that is known."""
    return [] if commit == fate.reverted_by else [WorkReverted(mission_id, brain_id, commit, at=at)]


def evolve(fate: MissionFate, event: Event) -> MissionFate:
    match event:
        case GateRan(run=run) if fate.first_gate is None and run.result.is_verdict:
            return replace(fate, first_gate=run.result is GateResult.GREEN)
        case LetterPosted() if is_sent_back(event):
            return replace(fate, sent_back=True)
        case LetterPosted(letter=letter) if letter.candidate:
            return _with_work(fate, letter.candidate.base, letter.candidate.commit, fate.commits)
        case BranchObserved(work=work) if work.commit:
            own = [each.commit for each in work.commits]
            fate = _with_work(fate, work.base, work.commit, [*fate.commits, *own] if fate.landed else own)
            return replace(fate, landed=fate.landed or work.merged_into is not None)
        case ReceiptImported(receipt=receipt):
            commits = tuple(dict.fromkeys(filter(None, (*fate.commits, receipt.commit, receipt.landed_commit))))
            return replace(fate, landed=fate.landed or receipt.way is not Way.LEFT, commits=commits)
        case WorkReverted():
            return replace(fate, landed=True, reverted_by=event.commit)
    return fate


def _with_work(fate: MissionFate, base: str | None, commit: str, others: Sequence[str]) -> MissionFate:
    return replace(fate, commits=tuple(dict.fromkeys((*others, commit))), span=(base, commit) if base else fate.span)
