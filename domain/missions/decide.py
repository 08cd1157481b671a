"""Opening a mission, claiming its branch, posting its letters and archiving it."""

from collections.abc import Container, Iterable

import msgspec
from msgspec.structs import asdict, replace

from remit.domain.callers import Caller
from remit.domain.instants import Instant
from remit.domain.missions.events import LetterPosted, MissionArchived, MissionEvent, MissionOpened, Opener
from remit.domain.missions.letters import Draft, Letter, Phase, Reason, Work, letter_id
from remit.domain.missions.state import Mission
from remit.domain.refusals import Code, Refusal
from remit.domain.secrets import admit
from remit.domain.stamps import Stamp

_ORDER = list(Phase)


def open_mission(mission_id: str, brain_id: str, origin: Opener, draft: Draft, at: Instant) -> MissionOpened:
    """Open a mission with its first letter."""
    _check_draft(draft, stamp=None)
    return MissionOpened(mission_id, brain_id, origin, _letter(mission_id, draft, 1, None, at), at=at)


def post(mission: Mission, draft: Draft, at: Instant, *, stamp: Stamp | None = None) -> LetterPosted:
    """Add a letter after the mission's last one."""
    _check_draft(draft, stamp)
    check_transition(mission, draft.phase, stamp)
    if draft.candidate:
        check_replacement(mission, draft.candidate, synthetic=draft.synthetic)
    letter = _letter(mission.mission_id, draft, mission.mission_seq + 1, mission.letter_id, at)
    return LetterPosted(mission.mission_id, mission.brain_id, letter, stamp, at=at)


def withdraw_candidate(mission: Mission, note: str, at: Instant, *, is_landing: bool) -> list[LetterPosted]:
    """Take back a candidate whose predecessor has changed. It is the one way out of `merge_wait` with no stamp."""
    if mission.phase is not Phase.MERGE_WAIT or is_landing:
        return []
    letter = _letter(
        mission.mission_id, Draft(Phase.EXECUTING, note=note), mission.mission_seq + 1, mission.letter_id, at
    )
    return [LetterPosted(mission.mission_id, mission.brain_id, letter, withdraws=True, at=at)]


def check_mover(mission: Mission, caller: Caller) -> None:
    """Refuse to let an agent move a mission whose candidate was withdrawn, except by gating a new one.

    An agent can cause a withdrawal, by replacing a predecessor. That must not give it a way to silence the work.
    """
    if mission.owes_candidate and caller.marker:
        cause = "Its candidate was withdrawn for an update. Until it has a new one, only the owner moves it."
        next_move = f"See what it waits for: `remit mission show {mission.mission_id}`."
        raise Refusal(Code.INVALID_TRANSITION, cause, next_move, mission_id=mission.mission_id, phase=mission.phase)


def archive(mission: Mission, by: str | None, at: Instant, note: str = "Archived.") -> list[MissionEvent]:
    """Archive a mission, cancelling it first if it is open. A waiting one is refused, as any way out of it is."""
    cancelled = Draft(Phase.FAILED, by, note, reason=Reason.CANCELLED)
    events: list[MissionEvent] = [] if mission.phase.final else [post(mission, cancelled, at)]
    return events if mission.archived else [*events, MissionArchived(mission.mission_id, mission.brain_id, by, at=at)]


def claim_branch(holder: Mission, claim: MissionOpened | LetterPosted) -> list[MissionEvent]:
    """Free the branch that a letter names, or refuse the letter. `holder` is the branch's open mission.

    A branch has one open mission. One that a hook opened only holds the place for a declared one.
    """
    if holder.mission_id == claim.mission_id:
        return []
    if holder.origin is Opener.HOOK and not _is_the_owners(holder):
        return archive(holder, claim.letter.author, claim.at, f"Continued as {claim.mission_id}.")
    message = f"The branch {holder.branch} already has an open mission."
    next_move = f"Go on with {holder.mission_id}, or work on another branch."
    raise Refusal(Code.BRANCH_TAKEN, message, next_move, mission_id=holder.mission_id)


def open_or_amend(
    holder: Mission | None, mission_id: str, brain_id: str, draft: Draft, at: Instant, *, block_declared: bool
) -> list[MissionEvent]:
    """Open an agent's mission or, if the branch has an open one, give that one what the draft adds to it.

    One that a hook opened had only its branch for a name, so it takes the title too.
    """
    if holder is None:
        return [replace(open_mission(mission_id, brain_id, Opener.AGENT, draft, at), block_declared=block_declared)]
    is_unnamed = holder.origin is Opener.HOOK
    if _is_the_owners(holder) or not (is_unnamed or block_declared or draft.delegation_id):
        return []
    block_id = draft.block_id if block_declared or not holder.block_declared else None
    draft = replace(draft, phase=holder.phase, title=draft.title if is_unnamed else None, block_id=block_id)
    return [replace(post(holder, replace(draft, branch=None), at), block_declared=block_declared)]


def draft_by_hand(phase: Phase, author: str | None, note: str | None) -> Draft:
    """Draft the letter that an agent or a person posts by naming a phase."""
    check_landing(phase, stamp=None)
    reason = Reason.AGENT_FAILED if phase is Phase.FAILED else None
    return Draft(phase, author, admit(note, "note") if note else None, reason=reason)


def posted_before(letters: Iterable[Letter], draft: Draft, prev: str) -> Letter | None:
    """Find the letter that already says this after `prev`, so that a repeated command appends nothing."""
    following = (letter for letter in letters if (letter.prev_letter_id or "").startswith(prev))
    return next((letter for letter in following if asdict(draft).items() <= asdict(letter).items()), None)


def post_by_hand(mission: Mission, draft: Draft, prev: str | None, at: Instant) -> LetterPosted:
    """Post a letter whose author may name, as `prev`, the start of the last letter that they saw."""
    if prev is not None:
        _check_head(mission, prev)
    check_transition(mission, draft.phase)
    return post(mission, draft, at)


def import_letter(
    mission: Mission | None, known_ids: Container[str], mission_id: str, brain_id: str, letter: Letter, at: Instant
) -> list[MissionEvent]:
    """Open or continue a mission with another tool's letter, unless it is among the mission's `known_ids`."""
    if mission is None:
        if letter.mission_seq != 1 or letter.prev_letter_id:
            message = "The letter follows one that Remit has not seen."
            raise Refusal(Code.STALE_HEAD, message, "Post the mission's letters in order.", head=None, mission_seq=0)
        return [replace(open_mission(mission_id, brain_id, Opener.LETTER, letter, at), block_declared=True)]
    if mission.brain_id != brain_id:
        raise Refusal(Code.BRAIN_MISMATCH, "That mission id is not this brain's.", "Use a new mission id.")
    if letter.letter_id in known_ids:
        return []
    _check_head(mission, letter.prev_letter_id, letter.mission_seq)
    return [replace(post(mission, letter, at), block_declared=bool(letter.block_id))]


def check_landing(phase: Phase, stamp: Stamp | None) -> None:
    """Refuse a landing that the owner has not stamped."""
    if phase is Phase.LANDED and stamp is None:
        next_move = "Run `remit mission gate`; the owner then lands it in the Hall."
        raise Refusal(Code.HUMAN_GESTURE_REQUIRED, "Only the owner lands a mission.", next_move, phase=phase)


def check_transition(mission: Mission, phase: Phase, stamp: Stamp | None = None) -> None:
    """Refuse any move but forwards, or back to `executing`. Without a stamp, a waiting mission can only wait on."""
    if mission.phase.final:
        cause, next_move = f"The mission has {mission.phase}, which is final.", "Open a new mission."
    elif mission.phase is Phase.MERGE_WAIT and phase is not Phase.MERGE_WAIT and stamp is None:
        cause = "Only the owner moves a mission out of merge_wait."
        next_move = "To replace the candidate, commit and run `remit mission gate` again."
    elif phase is Phase.LANDED and (mission.synthetic or not (mission.phase is Phase.MERGE_WAIT or mission.is_merged)):
        cause, next_move = "Only a waiting candidate can land, and never a synthetic one.", "Reject it, or gate it."
    elif phase is not Phase.EXECUTING and _ORDER.index(phase) < _ORDER.index(mission.phase):
        cause, next_move = f"A mission cannot go back from {mission.phase} to {phase}.", "Go back to executing."
    else:
        return
    raise Refusal(Code.INVALID_TRANSITION, cause, next_move, mission_id=mission.mission_id, phase=mission.phase)


def check_replacement(mission: Mission, work: Work, *, synthetic: bool = False) -> None:
    """Refuse to replace a candidate with one that can never land, or holds no work: that would silence it."""
    waiting = mission.candidate
    if waiting is None and not mission.owes_candidate:
        return
    was_empty = waiting is not None and waiting.commit in (waiting.base, work.commit)
    if synthetic and not mission.synthetic:
        cause, next_move = "A smoke test cannot replace a real candidate.", "Give it a mission of its own."
    elif work.commit == work.base and not was_empty:
        cause = "This commit holds nothing that the target lacks, so it cannot replace the waiting candidate."
        next_move = "Gate it in the worktree that holds the work."
    else:
        return
    commit = waiting.commit if waiting else None
    raise Refusal(Code.INVALID_TRANSITION, cause, next_move, mission_id=mission.mission_id, candidate=commit)


def _is_the_owners(mission: Mission) -> bool:
    return mission.phase is Phase.MERGE_WAIT or mission.owes_candidate


def _check_draft(draft: Draft, stamp: Stamp | None) -> None:
    check_landing(draft.phase, stamp)
    if draft.phase is Phase.MERGE_WAIT and (draft.candidate is None or draft.candidate.exit_status != 0):
        next_move = "Commit the work and run `remit mission gate ID`."
        raise Refusal(Code.INVALID_PHASE, "merge_wait needs a green gate on a commit.", next_move, phase=draft.phase)


def _check_head(mission: Mission, prev: str | None, seq: int | None = None) -> None:
    if not prev or not mission.letter_id.startswith(prev) or seq not in (None, mission.mission_seq + 1):
        message = "The letter does not follow the mission's last one."
        next_move = f"Read `remit mission show {mission.mission_id}`, then post again."
        evidence = {"head": mission.letter_id, "mission_seq": mission.mission_seq, "prev": prev}
        raise Refusal(Code.STALE_HEAD, message, next_move, **evidence)


def _letter(mission_id: str, draft: Draft, seq: int, prev: str | None, at: Instant) -> Letter:
    """Give a draft its place in the chain. A letter that another tool wrote keeps its id."""
    if isinstance(draft, Letter):
        return replace(draft, prev_letter_id=prev, at=at)
    own_id = letter_id(msgspec.json.encode([mission_id, seq, prev, at, draft]))
    return Letter(**asdict(draft), letter_id=own_id, mission_seq=seq, prev_letter_id=prev, at=at)
