"""The cockpit: nine slots that never move, each with one line and a list behind it."""

from enum import StrEnum
from hashlib import sha256

from msgspec.structs import replace

from remit.domain.limits import clip, json_tokens, tokens
from remit.domain.notes import quote
from remit.domain.refusals import Code, Refusal
from remit.domain.values import Value

COCKPIT_TOKENS = 800
MAX_LINES = 25
SUMMARY_BYTES = 120
LINE_BYTES = 320


class Slot(StrEnum):
    TRAY = "tray"
    MAP = "map"
    MISSIONS = "missions"
    HEALTH = "health"
    TRUST = "trust"
    MEMORIES = "memories"
    DRIFT = "drift"
    PRESENCES = "presences"
    PORTFOLIO = "portfolio"


NUMBERS = {slot: number for number, slot in enumerate(Slot, 1)}
MENU_SIG = sha256(" ".join(Slot).encode()).hexdigest()[:8]
"""Changes only when the slots do, so an agent that has seen it may go on using their numbers."""


class SlotSummary(Value, frozen=True):
    slot: int
    name: Slot
    summary: str | None
    """None if it could not be read."""


class Cockpit(Value, frozen=True):
    brain: str
    menu_sig: str
    slots: tuple[SlotSummary, ...]
    """All nine, or the one that was opened."""
    lines: tuple[str, ...] = ()
    left_out: int = 0
    non_claims: tuple[str, ...] = ()


def slot_named(typed: str) -> Slot:
    wanted = typed.strip().casefold()
    for slot, number in NUMBERS.items():
        if wanted in (slot, str(number)):
            return slot
    raise Refusal(Code.INVALID_INPUT, f"There is no slot {clip(typed, 40)!r}.", f"Choose from: {', '.join(Slot)}.")


def cockpit_tokens(cockpit: Cockpit) -> int:
    return max(json_tokens(cockpit), tokens(cockpit_text(cockpit)))


def fit(cockpit: Cockpit) -> Cockpit:
    cockpit = replace(
        cockpit,
        brain=clip(cockpit.brain, SUMMARY_BYTES),
        slots=tuple(
            replace(each, summary=each.summary and clip(each.summary, SUMMARY_BYTES)) for each in cockpit.slots
        ),
        lines=tuple(clip(line, LINE_BYTES) for line in cockpit.lines),
        non_claims=tuple(clip(line, SUMMARY_BYTES) for line in cockpit.non_claims),
    )
    while cockpit.lines and cockpit_tokens(cockpit) > COCKPIT_TOKENS:
        cockpit = replace(cockpit, lines=cockpit.lines[:-1], left_out=cockpit.left_out + 1)
    return cockpit


def cockpit_text(cockpit: Cockpit) -> str:
    return "\n".join(
        (
            f"Cockpit of {quote(cockpit.brain)} (menu {cockpit.menu_sig})",
            *(f"{each.slot} {each.name:<10} {each.summary or 'unknown'}" for each in cockpit.slots),
            *(f"  {line}" for line in cockpit.lines),
            *([f"  {cockpit.left_out:,} more left out."] if cockpit.left_out else []),
            *cockpit.non_claims,
        )
    )
