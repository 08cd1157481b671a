"""What a gate's result leads to: a candidate, a letter, or only the record that it ran."""

from collections.abc import Collection, Container, Iterable, Iterator, Sequence

from msgspec.structs import asdict, replace

from remit.domain.blocks.state import Block, BlockVersion, blocks_of
from remit.domain.delegation.events import Debriefed
from remit.domain.delegation.grades import Check
from remit.domain.delegation.state import DelegationState
from remit.domain.events import Event
from remit.domain.gates import REFUSAL_TAIL_CHARACTERS, Gate, GateResult, GateRun, gate_refusal
from remit.domain.instants import Instant
from remit.domain.limits import MAX_NAMED_PATHS, first_within
from remit.domain.missions.decide import check_transition, post
from remit.domain.missions.events import GateRan, LetterPosted, MissionEvent, MissionOpened, is_sent_back
from remit.domain.missions.letters import Candidate, Draft, GateEvidence, Phase, RedFirst, StackedOn, Work
from remit.domain.missions.state import Mission
from remit.domain.missions.warnings import CandidateWarning, WarningKind, warning
from remit.domain.paths import with_folders
from remit.domain.refusals import Code, Refusal
from remit.domain.values import Value

MAX_PATHS_BYTES = 24_000


class ExaminedCommit(Value, frozen=True):
    """A commit, with the block that it belongs to and the gate that must prove it."""

    work: Work
    block: Block | None
    gate: Gate | None
    warnings: tuple[CandidateWarning, ...] = ()
    stacked_on: tuple[StackedOn, ...] = ()


def check_committed(worktree: str, dirty_paths: Collection[str]) -> None:
    """Refuse to gate a branch whose worktree has work that is not committed."""
    if dirty_paths:
        message = f"The worktree {worktree} has uncommitted changes, and the gate proves a commit."
        raise Refusal(
            Code.WORKTREE_DIRTY, message, "Commit them, then gate again.", paths=sorted(dirty_paths)[:MAX_NAMED_PATHS]
        )


def blocks_gated(
    blocks: Sequence[Block], paths: Iterable[str], block_id: str | None, *, declared: bool
) -> tuple[Block | None, tuple[BlockVersion, ...]]:
    """Choose a commit's block, and list the versions of all that it concerns. Only a declared one outranks the diff."""
    touched, named = blocks_of(blocks, paths), next((block for block in blocks if block.block_id == block_id), None)
    block = named if declared or not touched else touched[0]
    return block, tuple(dict.fromkeys(each.version for each in (block, *touched) if each))


def record_gate(
    mission: Mission, examined: ExaminedCommit, run: GateRun, by: str | None, red_first: RedFirst | None, at: Instant
) -> list[MissionEvent]:
    """Record a gate's run. Green makes a candidate. Red is a letter too, but leaves a waiting candidate as it is."""
    check_transition(mission, Phase.MERGE_WAIT)
    ran = GateRan(mission.mission_id, mission.brain_id, run, by, at=at)
    evidence, block_id = evidence_of(run), examined.block.block_id if examined.block else None
    phase = Phase.EXECUTING if mission.phase is Phase.REVIEW else Phase.GATE
    draft = Draft(phase, by, block_id=block_id, branch=examined.work.branch, gate=evidence)
    if run.result is GateResult.GREEN:
        warnings = (*examined.warnings, *flaky_warnings(None, [run]))
        candidate = replace(
            candidate_of(examined.work, evidence, red_first), warnings=warnings, stacked_on=examined.stacked_on
        )
        draft = replace(draft, phase=Phase.MERGE_WAIT, candidate=candidate)
    elif not run.result.is_verdict or mission.phase is Phase.MERGE_WAIT:
        return [ran]
    return [ran, post(mission, draft, at)]


def flaky_warnings(candidate: Candidate | None, runs: Iterable[GateRun]) -> list[CandidateWarning]:
    """Warn of a tree that was both red and green. If that was known when a candidate was made, it says so itself."""
    if candidate and any(each.kind is WarningKind.FLAKY for each in candidate.warnings):
        return []
    flaky = [run for run in runs if run.flaky and (candidate is None or run.tree == candidate.tree)]
    return [warning(WarningKind.FLAKY, text=f"It was both red and green on {run.commit[:8]}.") for run in flaky[-1:]]


def _sent_back(events: Iterable[Event]) -> Iterator[Candidate]:
    """Give the candidates that the owner returned to a mission's agent, oldest first."""
    waiting = None
    for posted in (event for event in events if isinstance(event, LetterPosted | MissionOpened)):
        if waiting and is_sent_back(posted):
            yield waiting
        waiting = posted.letter.candidate


def came_back(events: Iterable[Event], work: Work) -> list[CandidateWarning]:
    """Mark work whose files are those of a candidate that the owner sent back, even under another commit."""
    same = next((each for each in reversed([*_sent_back(events)]) if each.tree == work.tree), None)
    if same is None:
        return []
    text = f"{'It is still' if same.commit == work.commit else 'Its files are those of'} commit {same.commit[:8]}."
    return [warning(WarningKind.CAME_BACK_UNCHANGED, text=text)]


def graded_within(work: Work, worktree: str, recent: Iterable[DelegationState]) -> list[str]:
    """Name the delegations whose work a commit may hold: those graded in its worktree, and only on its paths."""
    paths, here = set(work.paths), (each for each in recent if each.worktree == worktree)

    def is_held(path: str) -> bool:
        return not paths.isdisjoint(with_folders(path))  # A commit names a submodule, and none of its files.

    return [each.delegation_id for each in here if each.touched and all(map(is_held, each.touched))]


def delegations_checked(
    mission: Mission, run: GateRun, debriefs: Iterable[Debriefed | None], ancestors: Container[str]
) -> list[str]:
    """Name the delegations for which a run is evidence: the mission's own, and those graded on the commit's line."""
    held = (each.delegation_id for each in debriefs if each and each.seen.head in ancestors)
    return sorted(filter(None, {mission.delegation_id, *held})) if run.result.is_verdict else []


def check_of(run: GateRun) -> Check:
    """Turn a gate's run into evidence for a delegation's outcome."""
    return Check(run.command, run.exit_status, run.output_hash, run.output_tail[-REFUSAL_TAIL_CHARACTERS:])


def verified(run: GateRun) -> Check:
    """Turn the run of a `--verify` into evidence. One with no verdict says nothing of the work, and is refused."""
    if run.result.is_verdict:
        return check_of(run)
    refusal = gate_refusal(run)
    how = "could not run" if run.result is GateResult.UNRUNNABLE else "was interrupted"
    message = f"The command to verify with {how}, so nothing was recorded."
    raise Refusal(refusal.code, message, refusal.next_move, **refusal.evidence)


def evidence_of(run: GateRun) -> GateEvidence:
    return GateEvidence(run.command, run.exit_status, run.output_hash, run.started_at, run.finished_at, reported=False)


def candidate_of(work: Work, gate: GateEvidence, red_first: RedFirst | None = None) -> Candidate:
    listed = replace(work, paths=first_within(work.paths, MAX_PATHS_BYTES))
    unlisted = len(work.paths) - len(listed.paths)
    return Candidate(**asdict(listed), **asdict(gate), red_first=red_first, unlisted=unlisted)
