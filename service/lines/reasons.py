"""What stands behind an edit: its prompt, and its mission with the grade, the proof and the stamp."""

from collections import Counter
from typing import TYPE_CHECKING

from msgspec.structs import replace

from remit.domain.brains.sight import Sight
from remit.domain.callers import top_level_name
from remit.domain.gates import GateResult
from remit.domain.instants import Instant
from remit.domain.lines.events import LinesWritten
from remit.domain.values import Value
from remit.projections.mission_commits import MissionCommits
from remit.projections.work import Work
from remit.service.ports.log import View

if TYPE_CHECKING:
    from remit.domain.missions.state import Mission

OWNER = "owner"


class LineMission(Value, frozen=True):
    mission_id: str
    title: str
    phase: str

    @property
    def ended(self) -> bool:
        return self.phase in ("landed", "failed")


class LineGrade(Value, frozen=True):
    delegation_id: str
    verdict: str
    outcome: str | None


class LineProof(Value, frozen=True):
    command: str
    result: str
    commit: str


class LineStamp(Value, frozen=True):
    by: str
    """The passkey's name, or `owner` where the stamp is not signed."""
    origin: str
    at: Instant
    way: str


class Reasons(Value, frozen=True):
    """All that is None is unknown, or has not happened."""

    agent: str | None = None
    program: str | None = None
    model: str | None = None
    prompt: str | None = None
    """What a person typed, or the task of a sub-agent or a runner."""
    session_id: str | None = None
    run_id: str | None = None
    mission: LineMission | None = None
    grade: LineGrade | None = None
    proof: LineProof | None = None
    stamp: LineStamp | None = None
    presumed: bool = False
    """The lines changed in the owner's checkout during a run, and nothing more shows that they are the runner's."""


def reasons_for(view: View, seen: Sight, edit: LinesWritten, commit: str | None) -> Reasons:
    """Explain the lines of an edit that are in a commit, or in none. What isolation withholds is as if unknown."""
    writer, work = edit.writer, view.of(Work)
    if writer.run_id:
        piece, (program, model) = work.of_run(writer.run_id), _program_and_model(view, writer.run_id)
    else:
        doing = work.doing(edit.brain_id, writer.agent, edit.at)
        # Two sessions can be given one name, and the other's prompt is not this one's.
        piece = doing.piece if doing.piece and doing.piece.session_id == writer.session_id else None
        learned = piece.models[0] if piece and len(piece.models) == 1 else None
        program, model = doing.program, writer.model or doing.model or learned
    mission = _mission(view, edit, piece.mission_id if piece else None, commit)
    piece = piece if piece and seen.shows(piece.mission_id, piece.delegation_id) else None
    mission = mission if mission and seen.sees(mission.brain_id) and seen.shows(mission.mission_id) else None

    grade = _grade(view, seen, (piece.delegation_id if piece else None) or (mission.delegation_id if mission else None))
    prompt = piece.prompt if piece else None
    reasons = Reasons(writer.agent, program, model, prompt, writer.session_id, writer.run_id, grade=grade)
    reasons = replace(reasons, presumed=writer.is_presumed)
    if mission is None:
        return reasons
    reasons = replace(reasons, mission=LineMission(mission.mission_id, mission.title, mission.phase))
    return _with_evidence(view, reasons, mission, edit, commit) if commit else reasons


def _program_and_model(view: View, run_id: str) -> tuple[str | None, str | None]:
    """A run's program, and the model that gave most of its output. A program may use a small one for side jobs."""
    from remit.projections.spending import Spending

    outputs = Counter[tuple[str | None, str | None]]()
    for spend in view.of(Spending).of_run(run_id):
        outputs[spend.program, spend.model] += spend.tokens.output if spend.tokens else 0
    return max(outputs, key=outputs.__getitem__, default=(None, None))


def _mission(view: View, edit: LinesWritten, given: str | None, commit: str | None) -> "Mission | None":
    index, branch = view.of(MissionCommits), edit.site.branch
    of_branch = index.around(edit.brain_id, branch, edit.at) if branch else []
    of_commit = index.with_commit(commit) if commit else []
    is_unplaced = commit and not (given or of_branch or of_commit)
    copies = view.of(Work).on_target(edit.brain_id, top_level_name(edit.writer.agent), edit.at) if is_unplaced else []
    if is_unplaced and not copies:
        return None
    from remit.domain.lines.missions import landed_copy, mission_behind  # Much work has no mission.
    from remit.projections.board import Board

    board = view.of(Board)
    if copies:
        return landed_copy(edit, [board[x] for x in copies])
    own = board[given] if given else None
    on_target = None if commit else board.on_target(edit.brain_id, edit.writer.agent)
    return mission_behind(edit, own, [board[x] for x in of_branch], [board[x] for x in of_commit], on_target)


def _grade(view: View, seen: Sight, delegation_id: str | None) -> LineGrade | None:
    if delegation_id is None:
        return None
    from remit.projections.delegations import Delegations

    row = view.of(Delegations).rows.get(delegation_id)
    if row is None or row.verdict is None or not (seen.sees(row.brain_id) and seen.shows(delegation_id)):
        return None
    return LineGrade(delegation_id, row.verdict, row.outcome)


def _with_evidence(view: View, reasons: Reasons, mission: "Mission", edit: LinesWritten, commit: str) -> Reasons:
    """Add the mission's proof and stamp, if they are of a commit that had these lines."""
    from remit.domain.lines.missions import covers
    from remit.projections.passkeys import Passkeys
    from remit.projections.receipts import Receipts

    stamped, candidate = view.of(Receipts).by_mission.get(mission.mission_id), mission.candidate
    if not covers(mission, stamped, edit, commit):
        return reasons
    receipt = stamped.receipt if stamped else None
    # A letter's word for a gate proves nothing, and a receipt's gate may have run only on the merge.
    if candidate and not candidate.reported and (receipt is None or receipt.commit == candidate.commit):
        reasons = replace(reasons, proof=LineProof(candidate.command, GateResult.GREEN, candidate.commit))
    elif receipt and not receipt.ungated:
        reasons = replace(reasons, proof=LineProof(receipt.command, GateResult.GREEN, receipt.commit))
    if stamped is None:
        return reasons
    signed = stamped.stamp.signature
    keys = view.of(Passkeys).keyring().passkeys if signed else ()
    by = next((key.name for key in keys if signed and key.credential_id == signed.credential_id), OWNER)
    return replace(reasons, stamp=LineStamp(by, stamped.stamp.origin, stamped.at, stamped.receipt.way))
