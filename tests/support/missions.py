"""Missions, commits and gate runs as plain values, for the tests of rules."""

from msgspec.structs import replace

from remit.domain.blocks.events import Shape
from remit.domain.blocks.state import Block, BlockState
from remit.domain.chain import EMPTY
from remit.domain.gates import GateResult, GateRun
from remit.domain.missions.events import MissionOpened, Opener
from remit.domain.missions.letters import Candidate, Letter, Phase
from remit.domain.missions.state import evolve
from remit.domain.stamps import Stamp, StampOrigin
from tests.support.given import Given

EARLIER, NOW = "2025-12-31T00:00:00.000Z", "2026-01-01T00:00:00.000Z"
IDS = ("msn_1", "brn_1")
STAMP = Stamp(StampOrigin.UI, EMPTY)


def candidate(commit="c1", **fields):
    green = Candidate(commit, "t", None, "fix", "host", "/x", (), (), "true", 0, "h", EARLIER, EARLIER, False)
    return replace(green, **fields)


def opened(phase, origin=Opener.AGENT, block_declared=False, **fields):
    """A mission whose only letter, `abc`, has this phase."""
    fields.setdefault("candidate", candidate() if phase == Phase.MERGE_WAIT else None)
    letter = Letter(Phase(phase), **fields, letter_id="abc", mission_seq=1, prev_letter_id=None, at=EARLIER)
    return MissionOpened(*IDS, origin, letter, block_declared, at=EARLIER)


def mission_in(phase, *later, **fields):
    return Given(evolve, opened(phase, **fields), *later)


def gate_run(result):
    status = {"green": 0, "red": 1, "unrunnable": 127}[result]
    return GateRun("make test", "c2", "t2", GateResult(result), status, "h2", "its output", EARLIER, NOW)


def block(name, **shape):
    return Block(f"sb_{name}", "brn_1", name, BlockState.RATIFIED, Shape((name,), **shape))
