"""Which mission a spend is for. A turn counts for the one that it changed, at whatever moments it was read."""

from collections.abc import Iterable

from msgspec.structs import replace

from remit.domain.callers import top_level_name
from remit.domain.instants import Instant
from remit.domain.usage.events import Spend
from remit.domain.usage.state import Transcript
from remit.domain.values import Value


class TurnSoFar(Value, frozen=True):
    """What hooks have shown of the turn whose responses are being read."""

    began_at: Instant
    mission_id: str | None
    has_changed_files: bool


def turn_start(transcript: Transcript, prompted_at: Instant | None) -> Instant:
    """Give the time from which an agent's changes bear on a read. A sub-agent's whole life is one turn.

    A read that is late finds the next prompt already typed, so it also reaches back to the read before it.
    """
    if transcript.is_a_subagents or transcript.read_at is None:
        return Instant("")
    return min(transcript.read_at, prompted_at or transcript.read_at)


def reassigned(earlier: Iterable[Spend], blank: Spend, began_at: Instant) -> tuple[Spend, ...]:
    """Move a turn's provisional spends to the mission of `blank`: its agent's, and those of sub-agents beside it.

    A sub-agent's stay provisional, since it may yet change a branch of its own.
    """
    unsure = [x for x in earlier if x.is_provisional and x.at >= began_at and x.brain_id == blank.brain_id]
    stood_on = {None, *(each.mission_id for each in unsure if each.agent == blank.agent)}

    def moved(spend: Spend) -> Spend:
        there = replace(spend, mission_id=blank.mission_id)
        if spend.agent == blank.agent:
            return replace(there, reads_only=blank.reads_only, is_provisional=blank.is_provisional)
        return there if top_level_name(spend.agent) == blank.agent and spend.mission_id in stood_on else spend

    return tuple(new for old in unsure if (new := moved(old)) != old)


def claimed(spends: Iterable[Spend], brain_id: str, mission_id: str, since: Instant) -> tuple[Spend, ...]:
    """Give a mission those of a session's spends that have had none since a moment."""
    free = (each for each in spends if (each.brain_id, each.mission_id) == (brain_id, None) and each.at >= since)
    return tuple(replace(each, mission_id=mission_id, is_provisional=False) for each in free)
