"""Which events follow as sub-agents start, are matched, stop and are graded, in whatever order."""

from collections.abc import Sequence

from msgspec.structs import replace

from remit.domain.delegation.changes import Baseline
from remit.domain.delegation.decide import rebind
from remit.domain.delegation.events import Graded
from remit.domain.delegation.grades import Caveat, Grade, Outcome, PathClass, Seen
from remit.domain.delegation.grading import meaning_of
from remit.domain.delegation.state import Delegation
from remit.domain.events import Event
from remit.domain.instants import Instant
from remit.domain.limits import clip
from remit.domain.sessions import events
from remit.domain.sessions.agents import Agent, digest
from remit.domain.sessions.events import ChildMeasured, ChildSettled, Clue, PacketAssigned, Spawned
from remit.domain.sessions.match_spawn import SpawnMatch, matches, possible_spawns
from remit.domain.sessions.state import Session, Spawn, evolve
from remit.domain.sessions.steps import NoticeLeft
from remit.domain.values import Value
from remit.domain.wording import some_of

SHOWN_PATHS = 5
LATE_PACKET = "This packet belongs to your task. It was not ready when you were started."
HIDDEN_TASK_PACKET = (
    "Remit cannot read your task, so it mapped this packet from the task's name and the user's prompt. "
    "Where the two differ, your task holds."
)


class Sighting(Value, frozen=True):
    """What one hook event shows of a sub-agent."""

    child: Agent
    kind: str | None = None
    spawn_id: str | None = None
    report: str | None = None
    """Its last message, if it has stopped."""
    is_return: bool = False
    """Its parent's call returns, which only repeats a stop."""


class Settlement(Value, frozen=True):
    """The events that close sub-agents, and what is left to whoever appends them."""

    events: list[Event]
    to_grade: list[SpawnMatch]
    to_withdraw: Sequence[str] = ()
    """The delegations of sub-agents that never ran."""
    unmatched: Sequence[str] = ()
    """Sub-agents that had a packet, of which nothing ever showed which."""


def start(
    session: Session, seen: Sighting, brain_id: str, worktree: str, baseline: Baseline | None, at: Instant
) -> list[Event]:
    """Record a sub-agent's start, with the baseline of its worktree if one was taken before it began."""
    session_id, name = seen.child.session_id, seen.child.name
    measured = [ChildMeasured(session_id, name, brain_id, baseline, at=at)] if baseline else []
    if session.can_continue(name):
        return [events.ChildContinued(session_id, name, worktree, at=at), *measured]
    if not session.awaits_start(name):
        return []
    return [events.ChildStarted(session_id, name, seen.kind, worktree, at=at), *measured, *match(session, seen, at)]


def went_on(session: Session, seen: Sighting, worktree: str, at: Instant) -> list[events.ChildContinued]:
    """A second stop with other words shows that a sub-agent was continued, though no start was seen."""
    name = seen.child.name
    if seen.is_return or not seen.report or not session.can_continue(name):
        return []
    over = session.settled.get(name)
    last = over.report_digest if over else digest(session.children[name].report or "")
    return [] if last == digest(seen.report) else [events.ChildContinued(seen.child.session_id, name, worktree, at=at)]


def match(session: Session, seen: Sighting, at: Instant) -> list[events.ChildTied]:
    """Record which spawn a sub-agent came from, the first time that its program says so."""
    child = session.children.get(seen.child.name)
    if seen.spawn_id is None or (child and child.clue is Clue.PROGRAM):
        return []
    return [events.ChildTied(seen.child.session_id, seen.child.name, seen.spawn_id, Clue.PROGRAM, at=at)]


def bind_packet(known: SpawnMatch, delegation: Delegation, measured: ChildMeasured | None, at: Instant) -> list[Event]:
    """Bind a delegation to the worktree as its sub-agent found it, and pass on a packet that came late."""
    child, asked, decided = known.child, known.spawn.asked, list[Event]()
    is_its_own = measured and (measured.at, measured.brain_id) == (child.started_at, delegation.brain_id)
    if measured and is_its_own and not delegation.debriefed and delegation.baseline != measured.baseline:
        decided.append(rebind(delegation, measured.baseline, at))
    if not known.spawn.delivered and child.report is None:
        text = HIDDEN_TASK_PACKET if asked.hidden else LATE_PACKET
        decided.append(NoticeLeft(delegation.brain_id, child.name, text, delegation.delegation_id, at=at))
        decided.append(PacketAssigned(asked.session_id, asked.spawn_id, delegation.delegation_id, True, at=at))
    return decided


def settle(session: Session, seen: Sighting, worktree: str, at: Instant) -> Settlement:
    """Close every sub-agent that has stopped, but for one that may have come from more than one spawn.

    The stop of that one is recorded, to be settled later. Its last message is kept only if it may be graded.
    """
    session_id, name, decided = seen.child.session_id, seen.child.name, list[Event]()
    if seen.report is not None and not session.has_stopped(name):
        stop = events.ChildStopped(session_id, name, seen.kind, worktree, seen.report, at=at)
        session = evolve(session, stop)
        if possible := possible_spawns(session, matches(session)).get(name):
            decided.append(replace(stop, report="") if all(each.asked.read_only for each in possible) else stop)
    known = matches(session)
    waiting = possible_spawns(session, known)
    over = [each for each in session.children if session.has_stopped(each) and each not in waiting]
    decided += [_settled(session_id, each, known.get(each), at) for each in over]
    return Settlement(decided, [known[each] for each in over if each in known])


def end(session: Session, session_id: str, at: Instant) -> Settlement:
    """End a session. A sub-agent that was cut off is graded on what it left, and a packet that never ran expires."""
    if session == Session(settled=session.settled):
        return Settlement([], [])
    known = matches(session)
    cut_off, waiting = [each for each in known.values() if each.child.worktree], possible_spawns(session, known)
    ran = [each.spawn for each in cut_off] + [each for possible in waiting.values() for each in possible]
    unused = [each for each in session.spawns.values() if each not in ran and not each.asked.brought]
    settled = [_settled(session_id, each.child.name, each, at) for each in cut_off]
    return Settlement(
        [*settled, events.SessionEnded(session_id, at=at)],
        to_grade=cut_off,
        to_withdraw=[each.delegation_id for each in unused if each.delegation_id],
        unmatched=[name for name, possible in waiting.items() if any(each.delegation_id for each in possible)],
    )


def is_gradable(spawn: Spawn, unheard: Sequence[NoticeLeft]) -> bool:
    """A packet for a hidden task is only a guess at that task, unless the sub-agent was given it to work by."""
    was_given = spawn.delivered and all(notice.packet_of != spawn.delegation_id for notice in unheard)
    return was_given or not spawn.asked.hidden


def report_grade(
    asked: Spawned, delegation_id: str, grade: Grade, seen: Seen, at: Instant, earlier: Graded | None = None
) -> list[NoticeLeft]:
    """Leave the parent a notice of a bad grade. Work that went as the packet expected is not worth its attention.

    Of a sub-agent that was continued, it hears only what the `earlier` grade lacked.
    """
    told = _faults(asked, earlier.grade, earlier.seen) if earlier else []
    faults = [fault for fault in _faults(asked, grade, seen) if fault not in told]
    opening = f"Remit graded your sub-agent's work on {asked.title!r} ({delegation_id}): {grade.verdict}."
    text = " ".join([opening, *faults, f"Check it before you build on it; `remit replay {delegation_id}` shows why."])
    return [NoticeLeft(asked.brain_id, asked.parent, text, at=at)] if faults else []


def _faults(asked: Spawned, grade: Grade, seen: Seen) -> list[str]:
    faults = []
    if breached := grade.classed(PathClass.BREACH):
        faults.append(f"It changed fenced paths: {_listed(breached)}.")
    if not asked.hidden and (unpredicted := grade.classed(PathClass.UNPREDICTED)):  # A hidden task may have named them.
        faults.append(f"It changed paths that its packet did not predict: {_listed(unpredicted)}.")
    if seen.written_outside:
        faults.append(f"It wrote in the primary checkout, outside its own worktree: {_listed(seen.written_outside)}.")
    if grade.outcome is Outcome.FAILURE:
        faults.append("Its outcome is failure.")
    may_be_rightly_empty = asked.hidden or (seen.uncharged and seen.doubts)  # A hidden task may have been to read.
    if grade.outcome is Outcome.SUCCESS and Caveat.EMPTY_DIFF in grade.caveats and not may_be_rightly_empty:
        faults.append(f"It claims success, but {meaning_of(Caveat.EMPTY_DIFF, seen)}.")
    return faults


def _settled(session_id: str, name: str, known: SpawnMatch | None, at: Instant) -> ChildSettled:
    spawn_id, clue = (known.spawn.asked.spawn_id, known.clue) if known else (None, None)
    report = known.child.report if known else None
    return ChildSettled(session_id, name, spawn_id, clue, digest(report) if report else None, at=at)


def _listed(paths: Sequence[str]) -> str:
    return some_of([clip(path, 200) for path in paths], SHOWN_PATHS)
