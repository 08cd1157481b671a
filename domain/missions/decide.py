"""Which letter may follow which."""

import msgspec
from msgspec.structs import asdict, replace

from remit.domain.instants import Instant
from remit.domain.missions.events import LetterPosted, Opener
from remit.domain.missions.letters import Draft, Letter, Phase, Work, letter_id
from remit.domain.missions.state import Mission
from remit.domain.refusals import Code, Refusal
from remit.domain.stamps import Stamp

_ORDER = list(Phase)


def first_letter(mission_id: str, draft: Draft, at: Instant, given_id: str | None = None) -> Letter:
    check_draft(draft, stamp=None)
    return _seal(mission_id, draft, 1, None, at, given_id)


def post(
    mission: Mission, draft: Draft, at: Instant, *, stamp: Stamp | None = None, given_id: str | None = None
) -> LetterPosted:
    """The letter that follows the mission's head. `given_id` is that of a line that another tool wrote."""
    check_draft(draft, stamp)
    check_transition(mission, draft.phase, stamp)
    if draft.candidate:
        check_replacement(mission, draft.candidate, synthetic=draft.synthetic)
    letter = _seal(mission.mission_id, draft, mission.mission_seq + 1, mission.letter_id, at, given_id)
    return LetterPosted(mission.mission_id, mission.brain_id, letter, stamp, at=at)


def check_landing(phase: Phase, stamp: Stamp | None) -> None:
    if phase is Phase.LANDED and stamp is None:
        next_move = "Run `remit mission gate`; the owner then lands it in the Hall."
        raise Refusal(Code.HUMAN_GESTURE_REQUIRED, "Only the owner lands a mission.", next_move, phase=phase)


def check_draft(draft: Draft, stamp: Stamp | None) -> None:
    check_landing(draft.phase, stamp)
    if draft.phase is Phase.MERGE_WAIT and (draft.candidate is None or draft.candidate.exit_status != 0):
        next_move = "Commit the work and run `remit mission gate ID`."
        raise Refusal(Code.INVALID_PHASE, "merge_wait needs a green gate on a commit.", next_move, phase=draft.phase)


def check_transition(mission: Mission, phase: Phase, stamp: Stamp | None = None) -> None:
    """Forwards by any number of steps, or back to `executing`. A waiting candidate can only be replaced."""
    if mission.phase.final:
        cause, next_move = f"The mission has {mission.phase}, which is final.", "Open a new mission."
    elif mission.phase is Phase.MERGE_WAIT and phase is not Phase.MERGE_WAIT and stamp is None:
        cause = "Only the owner moves a mission out of merge_wait."
        next_move = "To replace the candidate, commit and run `remit mission gate` again."
    elif phase is Phase.LANDED and (mission.synthetic or mission.phase is not Phase.MERGE_WAIT):
        cause, next_move = "Only a waiting candidate can land, and never a synthetic one.", "Reject it, or gate it."
    elif phase is not Phase.EXECUTING and _ORDER.index(phase) < _ORDER.index(mission.phase):
        cause, next_move = f"A mission cannot go back from {mission.phase} to {phase}.", "Go back to executing."
    else:
        return
    raise Refusal(Code.INVALID_TRANSITION, cause, next_move, mission_id=mission.mission_id, phase=mission.phase)


def check_replacement(mission: Mission, work: Work, *, synthetic: bool = False) -> None:
    """A candidate that can never land, or that holds no work, would silence the one that waits."""
    waiting = mission.candidate
    if waiting is None:
        return
    if synthetic and not mission.synthetic:
        cause, next_move = "A smoke test cannot replace a real candidate.", "Give it a mission of its own."
    elif work.commit == work.base and waiting.commit not in (waiting.base, work.commit):
        cause = "This commit holds nothing that the target lacks, so it cannot replace the waiting candidate."
        next_move = "Gate it in the worktree that holds the work."
    else:
        return
    raise Refusal(Code.INVALID_TRANSITION, cause, next_move, mission_id=mission.mission_id, candidate=waiting.commit)


def check_head(mission: Mission, prev: str | None, seq: int | None = None) -> None:
    if not prev or not mission.letter_id.startswith(prev) or seq not in (None, mission.mission_seq + 1):
        raise Refusal(
            Code.STALE_HEAD,
            "The letter does not follow the mission's last one.",
            f"Read `remit mission show {mission.mission_id}`, then post again.",
            head=mission.letter_id,
            mission_seq=mission.mission_seq,
            prev=prev,
        )


def amendment(mission: Mission, opening: Draft, *, block_declared: bool) -> Draft | None:
    """What an opening adds to its branch's open mission. One that a hook opened had only its branch for a name."""
    is_unnamed = mission.origin is Opener.HOOK
    if mission.phase is Phase.MERGE_WAIT or not (is_unnamed or block_declared or opening.delegation_id):
        return None
    block_id = opening.block_id if block_declared or not mission.block_declared else None
    return replace(opening, phase=mission.phase, title=opening.title if is_unnamed else None, block_id=block_id)


def says(letter: Letter, draft: Draft) -> bool:
    """Whether the letter is this draft, posted before."""
    return all(getattr(letter, name) == value for name, value in asdict(draft).items())


def _seal(mission_id: str, draft: Draft, seq: int, prev: str | None, at: Instant, given_id: str | None) -> Letter:
    own_id = given_id or letter_id(msgspec.json.encode([mission_id, seq, prev, at, draft]))
    return Letter(**asdict(draft), letter_id=own_id, mission_seq=seq, prev_letter_id=prev, at=at)
