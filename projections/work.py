"""Every piece of work, found by its agent and a moment, by the hours in which it went on, or by a file."""

from collections.abc import Iterable

from msgspec.structs import replace

from remit.domain.activity import pieces
from remit.domain.activity.pieces import Doing, Kind, Piece
from remit.domain.delegation.events import Amended, Debriefed, Delegated, EvidenceAdded, Graded, Withdrawn
from remit.domain.events import Event
from remit.domain.instants import Instant
from remit.domain.missions.events import MissionOpened
from remit.domain.runs.events import RunFinished, RunStarted
from remit.domain.sessions.events import ChildSettled, ChildTied, PacketAssigned, Spawned
from remit.domain.sessions.steps import AgentSeen, EditSeen, PromptSeen, TurnEnded
from remit.domain.values import Value
from remit.projections.projection import Projection
from remit.projections.rows import LAST, Table, key


class _Spawn(Value, frozen=True):
    asked: Spawned
    delegation_id: str | None
    piece_id: str | None = None


class _Mission(Value, frozen=True):
    title: str | None
    delegation_id: str | None


class Work(Projection):
    folds = (
        *(AgentSeen, PromptSeen, EditSeen, TurnEnded, Spawned, PacketAssigned, ChildTied, ChildSettled),
        *(Delegated, Withdrawn, Debriefed, Amended, EvidenceAdded, MissionOpened, RunStarted, RunFinished),
    )
    pieces = Table(Piece, order=lambda piece: key(piece.started_at, piece.piece_id))
    sightings = Table(AgentSeen)
    """Each agent's, in order."""
    latest = Table(AgentSeen)
    starts = Table(str)
    """The ids of each agent's pieces, by session and in order. Its runs are under no session."""
    current = Table(str)
    """The piece of each run and delegation, and the latest of each agent in each session."""
    touches = Table(str)
    """The ids of the pieces that changed each file."""
    spawns = Table(_Spawn)
    missions = Table(_Mission)

    def apply(self, event: Event, position: int) -> None:
        new_id = f"{position:012d}"
        match event:
            case AgentSeen():
                self.sightings.put(key(event.brain_id, event.agent, event.at, position), event)
                self.latest.put(key(event.brain_id, event.agent), event)
                if event.parent:
                    self._at_work(event.brain_id, event.agent, event.session_id, event.at, new_id)
            case PromptSeen():
                if before := self._held_by(key(event.brain_id, event.agent, event.session_id)):
                    self._put(pieces.cut_short(before))
                self._begin(self._take_over(pieces.of_prompt(new_id, event), event.brought))
            case EditSeen() | TurnEnded():
                self._step(event, new_id)
            case Spawned() | PacketAssigned() | ChildTied() | ChildSettled():
                self._follow_spawn(event, new_id)
            case Delegated():
                self._begin(pieces.of_delegation(new_id, event))
                if event.mission_id and (mission := self.missions.get(event.mission_id)):
                    self.missions.put(event.mission_id, replace(mission, delegation_id=event.delegation_id))
            case MissionOpened():
                self.missions.put(event.mission_id, _Mission(event.letter.title, event.letter.delegation_id))
            case RunStarted():
                self._start_run(event, new_id)
            case RunFinished() if piece := self._held_by(event.run_id):
                self._put(pieces.evolve(piece, event))
            case Graded() | Withdrawn() | EvidenceAdded() if piece := self._held_by(event.delegation_id):
                paths = [each.path for each in event.grade.paths] if isinstance(event, Graded) else []
                self._put(self._touch(pieces.evolve(piece, event), paths))

    def doing(self, brain_id: str, agent: str, at: Instant) -> Doing:
        """An agent's program, session and model at a moment, and the piece of work that it was on."""
        found = self.sightings.range(key(brain_id, agent), key(brain_id, agent, at) + LAST, reverse=True, limit=1)
        seen, run = found[0] if found else None, self._started_last(brain_id, agent, None, at)
        if run and run.run_id and (run.ending is None or at <= run.last_at or not seen or seen.at <= run.last_at):
            return Doing(seen if seen and seen.at >= run.started_at else None, run)
        return Doing(seen, self._started_last(brain_id, agent, seen.session_id if seen else None, at))

    def of_run(self, run_id: str) -> Piece | None:
        return self._held_by(run_id)

    def _started_last(self, brain_id: str, agent: str, session_id: str | None, at: Instant) -> Piece | None:
        own = (brain_id, agent, session_id)
        found = self.starts.range(key(*own), key(*own, at) + LAST, reverse=True, limit=1)
        return self.pieces.get(found[0]) if found else None

    def _held_by(self, holder: str) -> Piece | None:
        piece_id = self.current.get(holder)
        return self.pieces.get(piece_id) if piece_id else None

    def _put(self, piece: Piece) -> None:
        self.pieces.put(piece.piece_id, piece)

    def _begin(self, piece: Piece) -> Piece:
        self._put(piece)
        if own_id := piece.run_id or piece.delegation_id:
            self.current.put(own_id, piece.piece_id)
        if piece.kind is not Kind.DELEGATION:
            own = (piece.brain_id, piece.agent, piece.session_id)
            self.current.put(key(*own), piece.piece_id)
            self.starts.put(key(*own, piece.started_at, piece.piece_id), piece.piece_id)
        return piece

    def _at_work(self, brain_id: str, agent: str, session_id: str | None, at: Instant, new_id: str) -> Piece:
        """The piece that an agent's step belongs to: its run if one is under way, else its latest in the session."""
        run = self._held_by(key(brain_id, agent, None))
        if run and run.run_id and run.ending is None:
            return run
        piece = self._held_by(key(brain_id, agent, session_id))
        if piece and not piece.run_id:
            return piece
        return self._begin(pieces.of_agent(new_id, brain_id, agent, session_id, at))

    def _step(self, event: EditSeen | TurnEnded, new_id: str) -> None:
        seen = self.latest.get(key(event.brain_id, event.agent))
        if isinstance(event, TurnEnded):
            piece, paths = self._held_by(key(event.brain_id, event.agent, event.session_id)), []
        else:
            session_id, paths = seen.session_id if seen else None, [event.path]
            piece = self._at_work(event.brain_id, event.agent, session_id, event.at, new_id)
        if piece:
            self._put(self._touch(pieces.with_model(pieces.evolve(piece, event), seen.model if seen else None), paths))

    def _touch(self, piece: Piece, paths: Iterable[str]) -> Piece:
        new = [path for path in paths if not self.touches.get(key(piece.brain_id, path, piece.piece_id))]
        for path in new:
            self.touches.put(key(piece.brain_id, path, piece.piece_id), piece.piece_id)
        return pieces.with_files(piece, new) if new else piece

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
        self.spawns.put(spawn_key, spawn)

    def _start_run(self, event: RunStarted, new_id: str) -> None:
        above = self._held_by(event.lineage.parent_run_id) if event.lineage else None
        builds = event.setting.workspace and not event.lineage
        mission = self.missions.get(event.setting.mission_id or "") if builds else None
        piece = pieces.of_run(new_id, event, mission.title if mission else None, above)
        self._begin(self._take_over(piece, mission.delegation_id if mission else None))

    def _take_over(self, piece: Piece, delegation_id: str | None) -> Piece:
        """Make an ungraded delegation of the same brain this piece's, so that the work is not listed twice."""
        given = self._held_by(delegation_id) if delegation_id else None
        if not (delegation_id and given) or given.outcome or given.brain_id != piece.brain_id:
            return piece
        if given.kind is Kind.DELEGATION:
            self.pieces.delete(given.piece_id)
        self.current.put(delegation_id, piece.piece_id)
        return pieces.with_packet(piece, given)
