"""The words of each slot. A summary holds only figures and Remit's own words, so nine of them always fit."""

from collections.abc import Iterable, Sequence
from itertools import chain, starmap
from typing import NamedTuple

from remit.domain.blocks.state import Block
from remit.domain.delegation.calibration import CALIBRATED_FROM, Calibration
from remit.domain.gates import Gate
from remit.domain.limits import clip
from remit.domain.missions.derived_state import MissionState
from remit.domain.missions.state import Mission
from remit.domain.notes import Note, quote
from remit.domain.presences.collisions import describe
from remit.domain.presences.events import Collision, Presence
from remit.domain.wording import counted, percent

_QUOTED_BYTES = 80


class Panel(NamedTuple):
    summary: str
    lines: Iterable[str]
    total: int
    """How many lines there would be with no budget."""


def tray(waiting: Iterable[tuple[Mission, MissionState]], count: int) -> Panel:
    return Panel(f"{counted(count, 'candidate')} waiting for the owner", starmap(_mission, waiting), count)


def block_map(blocks: Sequence[Block]) -> Panel:
    lines = (
        f"{b.block_id} {_quoted(b.name)} {b.state}{', human-only' if b.shape.human_only else ''}: "
        + _quoted(", ".join(b.shape.paths))
        for b in blocks
    )
    return Panel(f"{counted(len(blocks), 'block')}, {sum(b.ratified for b in blocks):,} ratified", lines, len(blocks))


def missions(latest: Iterable[tuple[Mission, MissionState]], going: int, failed: int, archived: int) -> Panel:
    return Panel(f"{going:,} open, {failed:,} failed, {archived:,} archived", starmap(_mission, latest), going + failed)


def health(gate: Gate | None, *, indexed: bool, paused: bool, isolated: bool) -> Panel:
    troubles = {"no gate": gate is None, "not indexed yet": not indexed, "paused": paused, "isolated": isolated}
    lines = [f"gate: {_quoted(gate.command) if gate else 'none'}", "`remit doctor` checks the whole set-up."]
    return Panel(", ".join(word for word, holds in troubles.items() if holds) or "gate set, indexed", lines, len(lines))


def trust(calibration: Calibration) -> Panel:
    lines = [
        f"scope precision {percent(calibration.scope_precision)}",
        f"miss rate {percent(calibration.miss_rate)}",
        f"anchor precision {percent(calibration.anchor_precision)}",
        f"{counted(calibration.trusted.rows, 'row')} verified and undisturbed",
    ]
    state = lines[1] if calibration.calibrated else f"not calibrated below {CALIBRATED_FROM}"
    return Panel(f"{counted(calibration.rows, 'debrief')}, {state}", lines, len(lines))


def memories(latest: Sequence[Note], own: int, shared: int) -> Panel:
    summary = f"{counted(own, 'claim')} here, {shared:,} in the medulla"
    return Panel(summary, (note.quoted(_QUOTED_BYTES) for note in latest), own + shared)


def drift(pending: Sequence[Block], strayed: Sequence[tuple[str, object, str]], recent: int) -> Panel:
    lines = [
        *(f"{block.block_id} {_quoted(block.name)} has a change pending" for block in pending),
        *(f"{name} {verdict}: {_quoted(task)}" for name, verdict, task in strayed),
    ]
    diffs = f"{len(strayed)} of the last {counted(recent, 'diff')} off the map" if recent else "no diff graded yet"
    return Panel(f"{counted(len(pending), 'block change')} pending, {diffs}", lines, len(lines))


def presences(present: Sequence[Presence], found: Sequence[Collision], left_out: int) -> Panel:
    agents = (f"{_quoted(p.agent_id)} {p.kind}, {p.intent}: {_quoted(', '.join(p.working_set))}" for p in present)
    summary = f"{counted(len(present), 'agent')}, {counted(len(found) + left_out, 'collision')}"
    return Panel(summary, chain(map(describe, found), agents), len(present) + len(found) + left_out)


def portfolio(holdings: Sequence[tuple[str, int, int, int]], reuses: int, excluded: int) -> Panel:
    lines = [f"{_quoted(name)}: {counted(n, 'claim')}, gave {gave}, took {took}" for name, n, gave, took in holdings]
    left_out = f", excluded_count {excluded}" if excluded else ""
    return Panel(f"{counted(len(holdings), 'brain')}, {counted(reuses, 'reuse')}{left_out}", lines, len(lines))


def _mission(mission: Mission, state: MissionState) -> str:
    return f"{mission.mission_id} {state} {_quoted(mission.title)}"


def _quoted(text: str) -> str:
    return quote(clip(text, _QUOTED_BYTES))
