"""Every piece of work, found by its agent and a moment, by the time in which it went on, or by a file."""

from collections.abc import Iterable, Iterator
from functools import reduce

from msgspec.structs import replace

from remit.domain.activity import pieces
from remit.domain.activity.filters import Paths
from remit.domain.activity.pieces import Doing, Kind, Piece, PieceStart
from remit.domain.callers import top_level_name
from remit.domain.delegation.events import (
    Amended,
    Debriefed,
    Delegated,
    DelegationEvent,
    EvidenceAdded,
    Graded,
    Rebound,
    Withdrawn,
)
from remit.domain.events import Event
from remit.domain.instants import DAY, Instant, plus
from remit.domain.lines.events import LinesWritten
from remit.domain.missions.events import EditsTaken, MissionOpened
from remit.domain.paths import EVERYTHING, is_glob, matches
from remit.domain.runs.events import RunFinished, RunStarted
from remit.domain.sessions.events import ChildSettled, ChildStarted, ChildTied, PacketAssigned, Spawned
from remit.domain.sessions.steps import AgentSeen, EditSeen, PromptSeen, TurnEnded
from remit.domain.usage.events import UsageRead
from remit.domain.values import Value
from remit.projections.projection import Projection
from remit.projections.rows import LAST, Table, key

_PAGE = 100
_WHOLE_CHARACTERS = 120
"""So much of a path's start is in its key, however long it is."""


class _Spawn(Value, frozen=True):
    asked: Spawned
    delegation_id: str | None
    piece_id: str | None = None


class _Mission(Value, frozen=True):
    title: str | None
    delegation_id: str | None


class Work(Projection):
    """What each agent was asked, which files it changed, and how that ended."""

    version = 6
    folds = (
        *(AgentSeen, PromptSeen, EditSeen, TurnEnded, Spawned, PacketAssigned, ChildStarted, ChildTied, ChildSettled),
        *(Delegated, Rebound, Withdrawn, Debriefed, Amended, EvidenceAdded),
        *(MissionOpened, EditsTaken, RunStarted, RunFinished, LinesWritten, UsageRead),
    )
    pieces = Table(Piece, order=lambda piece: key(piece.started_at, piece.piece_id))
    sightings = Table(AgentSeen)
    """Each agent's, in order."""
    latest = Table(AgentSeen)
    starts = Table(PieceStart)
    """Of each agent's pieces, by session and in order. Its runs are under no session."""
    current = Table(str)
    """The piece of each run and delegation, and the latest of each agent in each session."""
    touches = Table(tuple[str, str])
    """Each file, with the id of a piece that changed it."""
    carried = Table(str)
    """By each day in UTC, the pieces that had begun before it and went on in it."""
    spawns = Table(_Spawn)
    child_sessions = Table(str)
    """The session of each sub-agent. A log of format 1 has no sightings, which would say it."""
    missions = Table(_Mission)
    target_missions = Table(str)
    """Those made of work on the target, by their agent and when each was opened or took its edits."""

    def apply(self, event: Event, position: int) -> None:
        new_id = f"{position:012d}"
        match event:
            case AgentSeen():
                self._see_agent(event, new_id)
            case PromptSeen():
                self._begin_turn(event, new_id)
            case EditSeen() | TurnEnded():
                self._follow_step(event, new_id)
            case LinesWritten(writer=writer):
                if piece := self._held_by(writer.run_id or key(event.brain_id, writer.agent, writer.session_id)):
                    self._touch(piece, [event.path])
            case UsageRead():
                self._learn_models(event)
            case ChildStarted():
                self.child_sessions.put(event.child, event.session_id)
            case Spawned() | PacketAssigned() | ChildTied() | ChildSettled():
                self._follow_spawn(event, new_id)
            case DelegationEvent():
                self._follow_delegation(event, new_id)
            case MissionOpened():
                self._open_mission(event)
            case EditsTaken():
                self._take_work_of(event.agents, event)
            case RunStarted():
                self._start_run(event, new_id)
            case RunFinished() if piece := self._held_by(event.run_id):
                self._put(pieces.evolve(piece, event))

    def doing(self, brain_id: str, agent: str, at: Instant) -> Doing:
        """An agent's program, session and model at a moment, and the piece of work that it was on."""
        found = self.sightings.range(key(brain_id, agent), key(brain_id, agent, at) + LAST, reverse=True, limit=1)
        seen, run = found[0] if found else None, self._started_last(brain_id, agent, None, at)
        if run and run.run_id and (run.ending is None or at <= run.last_at):
            return Doing(None, run)
        return Doing(seen, self._started_last(brain_id, agent, seen.session_id if seen else None, at))

    def of_run(self, run_id: str) -> Piece | None:
        return self._held_by(run_id)

    def starts_of(self, brain_id: str | None, agent: str, session_id: str) -> list[PieceStart]:
        return self.starts.under(key(brain_id, agent, session_id))

    def during(self, since: Instant | None, until: Instant | None) -> Iterator[Piece]:
        """The pieces that began before `until`, the newest first, down to those that may have lasted until `since`."""
        start, stop = plus(since, -DAY) if since else "", until or LAST
        while page := self.pieces.range(start, stop, reverse=True, limit=_PAGE):
            yield from page
            stop = self.pieces.table.order("", page[-1])
        older = map(self.pieces.get, self.carried.under(key(since[:10]), reverse=True) if since else ())
        yield from (piece for piece in older if piece and piece.started_at < start)

    def touching(self, brain_id: str, pattern: str) -> set[str]:
        """The ids of the pieces that changed a file, a folder, or what a glob matches."""
        start = "" if pattern == EVERYTHING or is_glob(pattern) else pattern[:_WHOLE_CHARACTERS]
        return {piece_id for path, piece_id in self.touches.under(key(brain_id) + start) if matches(pattern, path)}

    def has_touched(self, piece: Piece, paths: Paths) -> bool:
        if piece.file_count == len(piece.files):
            return any(map(paths.covers, piece.files))
        return any(piece.piece_id in self.touching(piece.brain_id or "", each) for each in paths.patterns)

    def on_target(self, brain_id: str, agent: str, at: Instant) -> list[str]:
        """Of an agent's missions with no branch, the last that was opened before a moment and the first after it."""
        return self.target_missions.around(key(brain_id, agent), at)

    def _see_agent(self, event: AgentSeen, new_id: str) -> None:
        self.sightings.put(key(event.brain_id, event.agent, event.at, new_id), event)
        self.latest.put(key(event.brain_id, event.agent), event)
        if event.parent:
            piece = self._at_work(event.brain_id, event.agent, event.session_id, event.at, new_id)
            self._put(pieces.with_model(pieces.seen_as(piece, event), event.model))

    def _begin_turn(self, event: PromptSeen, new_id: str) -> None:
        if before := self._held_by(key(event.brain_id, event.agent, event.session_id)):
            self._put(pieces.cut_short(before))
        turn = pieces.seen_as(pieces.of_prompt(new_id, event), self.latest.get(key(event.brain_id, event.agent)))
        self._begin(self._take_over(turn, event.brought))

    def _follow_step(self, event: EditSeen | TurnEnded, new_id: str) -> None:
        seen = self.latest.get(key(event.brain_id, event.agent))
        if isinstance(event, TurnEnded):
            piece, paths = self._held_by(key(event.brain_id, event.agent, event.session_id)), []
        else:
            session_id, paths = seen.session_id if seen else self.child_sessions.get(event.agent), [event.path]
            piece = self._at_work(event.brain_id, event.agent, session_id, event.at, new_id)
        if piece:
            piece = pieces.with_model(pieces.seen_as(pieces.evolve(piece, event), seen), seen.model if seen else None)
            self._put(piece)
            self._touch(piece, paths)
            self._untouch(piece, event.unmade if isinstance(event, TurnEnded) else ())

    def _learn_models(self, event: UsageRead) -> None:
        """Take the models from a transcript, where the agent's hooks name none."""
        seen = self.latest.get(key(event.brain_id, event.agent))
        if seen and not seen.model and (piece := self._held_by(key(event.brain_id, event.agent, event.session_id))):
            own = (spend.model for spend in event.spent if piece.ending or spend.at >= piece.started_at)
            self._put(reduce(pieces.with_model, own, piece))

    def _follow_spawn(self, event: Spawned | PacketAssigned | ChildTied | ChildSettled, new_id: str) -> None:
        """Give a sub-agent its task and its packet. Either may be known before or after the sub-agent is."""
        spawn_key = key(event.session_id, event.spawn_id)
        spawn = _Spawn(event, event.brought) if isinstance(event, Spawned) else self.spawns.get(spawn_key)
        if spawn is None:
            return
        if isinstance(event, PacketAssigned):
            spawn = replace(spawn, delegation_id=event.delegation_id)
        elif not isinstance(event, Spawned):
            child = self._at_work(spawn.asked.brain_id, event.child, event.session_id, event.at, new_id)
            self._put(pieces.evolve(child if spawn.piece_id else pieces.from_spawn(child, spawn.asked), event))
            spawn = replace(spawn, piece_id=child.piece_id)
        if spawn.piece_id:
            self._put(self._take_over(self.pieces[spawn.piece_id], spawn.delegation_id))
        elif (given := self._held_by(spawn.delegation_id)) and given.kind is Kind.DELEGATION:
            self._put(replace(given, awaits_subagent=not spawn.asked.brought))
        self.spawns.put(spawn_key, spawn)

    def _follow_delegation(self, event: DelegationEvent, new_id: str) -> None:
        if isinstance(event, Delegated):
            self._begin(pieces.of_delegation(new_id, event))
            if event.mission_id and (mission := self.missions.get(event.mission_id)):
                self.missions.put(event.mission_id, replace(mission, delegation_id=event.delegation_id))
        elif (piece := self._held_by(event.delegation_id)) is None:
            return
        elif isinstance(event, Withdrawn) and piece.kind is Kind.DELEGATION:
            self.pieces.delete(piece.piece_id)
        else:
            self._put(piece := pieces.evolve(piece, event))
            self._touch(piece, [each.path for each in event.grade.paths] if isinstance(event, Graded) else [])

    def _open_mission(self, event: MissionOpened) -> None:
        letter = event.letter
        self.missions.put(event.mission_id, _Mission(letter.title, letter.delegation_id))
        if piece := self._held_by(letter.delegation_id):
            self._put(replace(piece, mission_id=event.mission_id))
        self._take_work_of((letter.author,) if letter.author and not letter.branch else event.takes_edits_of, event)

    def _take_work_of(self, agents: Iterable[str], event: MissionOpened | EditsTaken) -> None:
        for agent in agents:
            self.target_missions.put(key(event.brain_id, top_level_name(agent), event.at), event.mission_id)

    def _start_run(self, event: RunStarted, new_id: str) -> None:
        above = self._held_by(event.lineage.parent_run_id) if event.lineage else None
        mission = self.missions.get(event.setting.mission_id or "")
        piece = pieces.of_run(new_id, event, mission.title if mission else None, above)
        is_its_builder = piece.kind is Kind.RUN and not above
        self._begin(self._take_over(piece, mission.delegation_id if mission and is_its_builder else None))

    def _take_over(self, piece: Piece, delegation_id: str | None) -> Piece:
        """Make an ungraded delegation of the same brain this piece's, so that the work is not listed twice."""
        given = self._held_by(delegation_id)
        if not (delegation_id and given) or given.outcome or given.brain_id != piece.brain_id:
            return piece
        if given.kind is Kind.DELEGATION:
            self.pieces.delete(given.piece_id)
        self.current.put(delegation_id, piece.piece_id)
        return pieces.with_packet(piece, given)

    def _at_work(self, brain_id: str, agent: str, session_id: str | None, at: Instant, new_id: str) -> Piece:
        """The piece that a hooked agent's step belongs to, which is its latest in the session."""
        piece = self._held_by(key(brain_id, agent, session_id))
        return piece or self._begin(pieces.of_agent(new_id, brain_id, agent, session_id, at))

    def _started_last(self, brain_id: str, agent: str, session_id: str | None, at: Instant) -> Piece | None:
        own = (brain_id, agent, session_id)
        found = self.starts.range(key(*own), key(*own, at) + LAST, reverse=True, limit=1)
        return self.pieces.get(found[0].piece_id) if found else None

    def _held_by(self, holder: str | None) -> Piece | None:
        piece_id = self.current.get(holder) if holder else None
        return self.pieces.get(piece_id) if piece_id else None

    def _begin(self, piece: Piece) -> Piece:
        self._put(piece)
        if own_id := piece.run_id or piece.delegation_id:
            self.current.put(own_id, piece.piece_id)
        if piece.kind is not Kind.DELEGATION:
            own = (piece.brain_id, piece.agent, piece.session_id)
            self.current.put_or_delete(key(*own), None if piece.run_id else piece.piece_id)
            self.starts.put(key(*own, piece.started_at, piece.piece_id), PieceStart(piece.started_at, piece.piece_id))
        return piece

    def _put(self, piece: Piece) -> None:
        self.pieces.put(piece.piece_id, piece)
        moment = piece.last_at
        while moment[:10] > piece.started_at[:10] and not self.carried.get(day := key(moment[:10], piece.piece_id)):
            self.carried.put(day, piece.piece_id)
            moment = plus(moment, -DAY)

    def _touch(self, piece: Piece, paths: Iterable[str]) -> None:
        new = [path for path in paths if not self.touches.get(key(piece.brain_id, path, piece.piece_id))]
        for path in new:
            self.touches.put(key(piece.brain_id, path, piece.piece_id), (path, piece.piece_id))
        if new:
            self._put(pieces.with_files(piece, new))

    def _untouch(self, piece: Piece, paths: Iterable[str]) -> None:
        listed = [path for path in paths if self.touches.get(key(piece.brain_id, path, piece.piece_id))]
        for path in listed:
            self.touches.delete(key(piece.brain_id, path, piece.piece_id))
        if listed:
            self._put(pieces.without_files(piece, listed))
