"""A batch: the candidates of one press that land in one brain. They are merged in a line, and gated together."""

from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from remit.domain.gates import Gate, GateResult, GateRun, gate_refusal
from remit.domain.instants import Instant
from remit.domain.landing import presses
from remit.domain.landing.decide import conflict_with_target
from remit.domain.landing.events import LandingGated, LandingGateStarted, LandingRefused, LandingStamped, Receipt, Way
from remit.domain.landing.presses import Press
from remit.domain.landing.review import Merge
from remit.domain.landing.stacks import Predecessor
from remit.domain.landing.upstream import TargetTips
from remit.domain.missions.letters import Candidate
from remit.domain.missions.state import Mission
from remit.domain.missions.warnings import WarningKind, warning
from remit.domain.refusals import Code, Refusal
from remit.domain.stamps import Stamp, Verb
from remit.domain.values import Value
from remit.domain.wording import counted

MAX_BATCH = 100
"""The most candidates of one press, since each of their events holds the stamp that names them all."""
Proof = GateRun | Candidate
"""A green run, or a candidate as the record of its own."""


class Batch(Value, frozen=True):
    brain_id: str
    verb: Verb
    subjects: dict[str, str]
    """By mission, its candidate as the page showed it."""
    stamp: Stamp


class Member(Value, frozen=True):
    """A candidate of a batch."""

    mission: Mission
    candidate: Candidate
    gate: Gate | None
    way: Way
    preview: Merge | None
    """Its merge with the target alone."""
    carried: Sequence[Predecessor]
    commit: str
    """What is gated for it. Once in line, that is the target with it and all ahead of it merged in."""
    tree: str

    @property
    def mission_id(self) -> str:
        return self.mission.mission_id


class SetAside(Value, frozen=True):
    """Why a candidate does not land with its batch."""

    refusal: Refusal
    ahead: tuple[str, ...] = ()
    """The missions that were in line before it. The finding holds only while they all still are."""
    red: GateRun | None = None
    """The run that it turned red."""
    target: str | None = None
    """The branch with which it was merged, if that merge conflicts or is red."""

    def holds_with(self, missions: Collection[str]) -> bool:
        return all(name in missions for name in self.ahead)


class Fault(NamedTuple):
    length: int
    """How many candidates of the line it takes to turn the gate red. With 0, the target itself is red."""
    run: GateRun


def commit_in(subject: str) -> str:
    return subject.partition(":")[2].partition(":")[0]


def names(line: Sequence[Member]) -> tuple[str, ...]:
    return tuple(member.mission_id for member in line)


def first_fault(whole: Fault, cleared: int, run_on: Callable[[int, bool], GateRun]) -> Fault | None:
    """Bisect a red line for the candidate that turns it red. None if the gate turned out to be flaky.

    `run_on(length, again)` gates the first so many candidates, and the first `cleared` are known to pass. Halving
    prefixes takes four runs for ten, where gating both halves can take ten. The target is tried before the first
    candidate is blamed. A red run is repeated before it singles out one of several, since one flaky run would
    otherwise lead the search to an innocent candidate.
    """
    red = [whole]
    while red:
        shortest = red[-1]
        if shortest.length - cleared > 1:
            middle = (cleared + shortest.length) // 2
            if (run := run_on(middle, False)).result is GateResult.RED:
                red.append(Fault(middle, run))
            else:
                cleared = middle
        elif cleared == 0 and (run := run_on(0, False)).result is GateResult.RED:
            return Fault(0, run)
        elif whole.length == 1:
            return whole
        elif (run := run_on(shortest.length, True)).result is GateResult.RED:
            return Fault(shortest.length, run)
        else:
            cleared = red.pop().length
    return None


def blame(line: Sequence[Member], gate: Gate, fault: Fault, target: str | None) -> dict[str, SetAside]:
    """Set aside the candidate that a fault points at. A red target is nobody's fault, but stops all of that gate."""
    evidence = gate_refusal(fault.run).evidence
    if fault.length == 0:
        message = f"The gate is red on {target} itself, which says nothing of this candidate."
        refusal = Refusal(Code.BASE_RED, message, f"Mend {target}, or land the fix by itself first.", **evidence)
        return needing(line, gate, refusal)
    *ahead, culprit = line[: fault.length]
    merged_with = None if culprit.tree == culprit.candidate.tree else target
    where = f"the candidate merged with {target}{_and_those(ahead)}" if merged_with else "the candidate"
    refusal = Refusal(Code.GATE_FAILED, f"The gate is red on {where}.", "Send it back, or reject it.", **evidence)
    return {culprit.mission_id: SetAside(refusal, names(ahead), fault.run, merged_with)}


def needing(line: Sequence[Member], gate: Gate | None, refusal: Refusal) -> dict[str, SetAside]:
    """Set aside every candidate that has this gate."""
    return {member.mission_id: SetAside(refusal) for member in line if member.gate == gate}


def conflict(member: Member, ahead: Sequence[Member], paths: tuple[str, ...], target: str) -> SetAside:
    """Set aside a candidate that does not merge, and say whether the target or another candidate is in its way."""
    if member.preview and member.preview.conflicts:
        return SetAside(conflict_with_target(member.preview, target), target=member.preview.upstream or target)
    rivals = [each.mission_id for each in ahead if not set(paths).isdisjoint(each.candidate.paths)]
    rival = f"{', '.join(rivals)}, ahead of it in the queue" if rivals else f"{target}{_and_those(ahead)}"
    message, next_move = f"The candidate conflicts with {rival}.", f"Send it back to be merged with {target}."
    return SetAside(Refusal(Code.MERGE_CONFLICT, message, next_move, paths=paths), names(ahead), target=target)


def start_gate(line: Sequence[Member], gate: Gate, at: Instant) -> LandingGateStarted:
    last = line[-1].mission
    return LandingGateStarted(last.mission_id, last.brain_id, gate.command, names(line[:-1]), at=at)


def record_gate(line: Sequence[Member], run: GateRun, at: Instant) -> LandingGated:
    """Record a run with the last candidate of its tree, whatever its result, so that the owner can read a red one."""
    last = line[-1]
    return LandingGated(last.mission_id, last.mission.brain_id, last.candidate.commit, run, names(line[:-1]), at=at)


def receipt_for(member: Member, line: Sequence[Member], proof: Proof, target: str | None) -> Receipt:
    """Make a candidate's receipt from its own gate's green run on the tree of the whole line."""
    assert (proof.tree, proof.exit_status) == (line[-1].tree, 0)
    own, is_flaky = member.candidate, isinstance(proof, GateRun) and proof.flaky
    receipt = Receipt(own.commit, member.way, target, proof.tree, proof.command, proof.output_hash, own.block_versions)
    flaky = [warning(WarningKind.FLAKY, text="It was both red and green on the tree that landed.")] if is_flaky else []
    return replace(receipt, warnings=tuple(flaky), together=names(line) if line[1:] else ())


def put_stamps(
    line: Sequence[Member], receipts: Sequence[Receipt], stamp: Stamp, host: str, tips: TargetTips, at: Instant
) -> list[LandingStamped]:
    """Record the intent to move the target: one stamp for each commit that is to be made."""
    assert tips.local is not None
    onto = tips.newest if tips.newest != tips.local else None
    return [
        LandingStamped(each.mission_id, each.mission.brain_id, receipt, host, tips.local, stamp, onto, each.tree, at=at)
        for each, receipt in zip(line, receipts, strict=True)
    ]


def refuse(batch: Batch, mission: Mission, press: Press | None, aside: SetAside, at: Instant) -> LandingRefused | None:
    """Put a refusal on a mission's card, unless the owner has since pressed something else for it."""
    if press is None or press.queued is None or press.queued.stamp != batch.stamp:
        return None
    return presses.refuse(mission, commit_in(batch.subjects[mission.mission_id]), batch.verb, aside.refusal, at)


def _and_those(ahead: Sequence[Member]) -> str:
    return f" and the {counted(len(ahead), 'candidate')} ahead of it" if ahead else ""
