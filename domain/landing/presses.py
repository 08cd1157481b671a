"""What has become of the owner's last press for a mission: it is queued, being gated, or was refused."""

from collections.abc import Sequence

from msgspec.structs import replace

from remit.domain.events import Event
from remit.domain.gates import REFUSAL_TAIL_CHARACTERS
from remit.domain.instants import DAY, Instant, elapsed
from remit.domain.landing.events import (
    LandingGated,
    LandingGateStarted,
    LandingPushed,
    LandingQueued,
    LandingRefused,
    ReceiptImported,
    RefusalCleared,
)
from remit.domain.limits import first_within
from remit.domain.missions.events import LetterPosted
from remit.domain.missions.letters import Phase
from remit.domain.missions.state import Mission
from remit.domain.processes import Process
from remit.domain.refusals import Code, Refusal
from remit.domain.secrets import mask
from remit.domain.stamps import Stamp, Verb, digest
from remit.domain.values import Value

MAX_PATHS_BYTES = 4_000
RESUMED_WITHIN_S = DAY
"""After that, a landing would surprise the owner who once asked for it."""


class Press(Value, frozen=True):
    """A mission has one for as long as there is something to show. The last outcome ends where a new press begins."""

    queued: LandingQueued | None = None
    gate: LandingGateStarted | None = None
    """The run under way, if its tree ends with this mission's candidate."""
    refused: LandingRefused | None = None


def evolve(press: Press | None, event: Event) -> Press | None:
    """A letter deals with a refusal. Only the owner's takes a candidate out of the queue with no outcome."""
    if isinstance(event, LandingQueued):
        return Press(queued=event)
    if isinstance(event, LandingRefused):
        return Press(refused=event)
    if press is None or isinstance(event, LandingPushed):
        return None
    if press.queued and press.queued.verb is Verb.LAND_AND_PUSH and _lands(event):
        return press  # The push is still to come.
    if isinstance(event, ReceiptImported):
        return press if press.queued and press.queued.commit != event.receipt.commit else None
    if isinstance(event, LandingGateStarted | LandingGated):
        return replace(press, gate=event if isinstance(event, LandingGateStarted) else None)
    is_owners_letter = isinstance(event, LetterPosted) and event.stamp is not None
    return press if press.queued and not is_owners_letter else None


def _lands(event: Event) -> bool:
    return event.letter.phase is Phase.LANDED if isinstance(event, LetterPosted) else isinstance(event, ReceiptImported)


def queue(mission: Mission, commit: str, verb: Verb, process: Process, stamp: Stamp, at: Instant) -> LandingQueued:
    return LandingQueued(mission.mission_id, mission.brain_id, commit, verb, process, stamp, at=at)


def refuse_at_once(
    mission: Mission, press: Press | None, commit: str, verb: Verb, refusal: Refusal, at: Instant
) -> list[LandingRefused]:
    """Record a press that was not queued, unless the mission has ended or an earlier press is still being served."""
    return [] if mission.phase.final or (press and press.queued) else [refuse(mission, commit, verb, refusal, at)]


def to_resume(orphaned: Sequence[LandingQueued], now: Instant) -> dict[tuple[Stamp, Verb], list[str]]:
    """Give the subjects that each recent press still has queued, as its own act names them, the oldest press first.

    A push is not resumed: the owner must see again what would leave.
    """
    resumed: dict[tuple[Stamp, Verb], list[str]] = {}
    for each in sorted(orphaned, key=lambda each: each.at):
        act, is_recent = each.stamp.act, elapsed(each.at, now) < RESUMED_WITHIN_S
        if act and act.verb is each.verb and each.verb in (Verb.LAND, Verb.STAMP) and is_recent:
            named = (subject for subject in act.subjects if subject.startswith(f"{each.mission_id}:{each.commit}"))
            resumed.setdefault((each.stamp, each.verb), []).extend(named)
    return resumed


def cut_short(*, landed: bool = False) -> Refusal:
    if landed:
        message = "It has landed here, and the Hall was closed before its push was seen to end."
        return Refusal(Code.REMOTE_FAILED, message, "Push again, which does nothing if it had arrived.")
    return Refusal(Code.GATE_INTERRUPTED, "The Hall was closed before the candidate landed.", "Land it again.")


def crashed(error: Exception) -> Refusal:
    """Describe a bug that ended one of the owner's acts. Its own words may hold anything, so only its type is named."""
    return Refusal(Code.SYSTEM_ERROR, f"Remit failed with {type(error).__name__}.", "See the Hall's terminal.")


def refuse(mission: Mission, commit: str, verb: Verb, refusal: Refusal, at: Instant) -> LandingRefused:
    """Record why a press for `commit` failed, with the `paths` and the `output_tail` or `git_said` of its evidence."""
    paths, said = refusal.evidence.get("paths"), refusal.evidence.get("output_tail") or refusal.evidence.get("git_said")
    return LandingRefused(
        mission.mission_id,
        mission.brain_id,
        commit,
        verb,
        refusal.code,
        mask(refusal.message),
        mask(refusal.next_move),
        first_within(paths, MAX_PATHS_BYTES) if isinstance(paths, list | tuple) else (),
        mask(str(said or ""))[-REFUSAL_TAIL_CHARACTERS:],
        at=at,
    )


def clear(press: Press | None, at: Instant, stamp: Stamp | None = None) -> list[RefusalCleared]:
    """Take a mission's refusal off its card, if it has one."""
    refused = press.refused if press else None
    return [RefusalCleared(refused.mission_id, refused.brain_id, stamp, at=at)] if refused else []


def is_about_candidate(refused: LandingRefused) -> bool:
    """Whether a refusal is a reason to look at the candidate, and not at the target or the machine."""
    return refused.code in (Code.GATE_FAILED, Code.MERGE_CONFLICT, Code.STALE_HEAD, Code.CONTENT_MISSING)


def refusal_subject(refused: LandingRefused) -> str:
    return f"{refused.mission_id}:{digest(refused.at)}"


def dismiss(press: Press | None, subject: str, stamp: Stamp, at: Instant) -> list[RefusalCleared]:
    """Clear the refusal that the page showed, and never a later one."""
    if press and press.refused and refusal_subject(press.refused) != subject:
        raise Refusal(Code.STALE_HEAD, "The mission has been refused again since the page showed it.", "Read why.")
    return clear(press, at, stamp)


def is_left_unpushed(mission: Mission, press: Press | None) -> bool:
    """Whether it landed at "Land and push", and the refusal of the push still stands."""
    refused = press.refused if press else None
    return mission.phase is Phase.LANDED and refused is not None and refused.verb is Verb.LAND_AND_PUSH
