"""One piece of work, as the events of sessions, delegations and runs tell it."""

from enum import StrEnum

from msgspec.structs import replace

from remit.domain.delegation.events import Delegated, EvidenceAdded, Graded, Rebound
from remit.domain.delegation.grades import Outcome, Verdict
from remit.domain.events import Event
from remit.domain.instants import Instant
from remit.domain.runs.events import LineageKind, RunFinished, RunStarted
from remit.domain.sessions.events import ChildSettled, Spawned
from remit.domain.sessions.steps import MAX_PROMPT_CHARACTERS, AgentSeen, EditSeen, PromptSeen, Stop, TurnEnded
from remit.domain.values import Value

MAX_FILES = 100
"""A piece lists this many, and counts the rest."""


class Kind(StrEnum):
    TURN = "turn"
    """What a session's own agent did from one typed prompt to the next."""
    SUBAGENT = "subagent"
    DELEGATION = "delegation"
    """One that no hook or runner followed."""
    RUN = "run"
    HAND_OFF = "hand_off"
    REVIEW = "review"
    """A judge's run."""


class Piece(Value, frozen=True, omit_defaults=True):
    piece_id: str
    brain_id: str | None
    kind: Kind
    agent: str | None
    started_at: Instant
    last_at: Instant
    """When it ended, or was last seen at work."""
    prompt: str | None = None
    """What a person typed, or the task that it was given."""
    parent: str | None = None
    """The agent that gave the task."""
    session_id: str | None = None
    program: str | None = None
    session: str | None = None
    """The program's own id for the session."""
    runner: str | None = None
    clone_id: str | None = None
    models: tuple[str, ...] = ()
    ending: str | None = None
    """A `Stop`, or a run's status. None while no end has been seen."""
    files: tuple[str, ...] = ()
    file_count: int = 0
    changed_at: Instant | None = None
    """When it first edited a file."""
    branch: str | None = None
    delegation_id: str | None = None
    mission_id: str | None = None
    run_id: str | None = None
    outcome: Outcome | None = None
    verdict: Verdict | None = None
    awaits_subagent: bool = False
    """It is the delegation of a spawn, whose sub-agent is listed in its place."""


class PieceStart(Value, frozen=True, array_like=True):
    at: Instant
    piece_id: str


class Doing(Value, frozen=True):
    """What is known of an agent at one moment."""

    seen: AgentSeen | None
    piece: Piece | None

    @property
    def program(self) -> str | None:
        return self.seen.program if self.seen else None

    @property
    def model(self) -> str | None:
        return self.seen.model if self.seen else None


def of_prompt(piece_id: str, typed: PromptSeen) -> Piece:
    begun = Piece(piece_id, typed.brain_id, Kind.TURN, typed.agent, typed.at, typed.at)
    return replace(begun, prompt=typed.text, session_id=typed.session_id)


def of_agent(piece_id: str, brain_id: str, agent: str, session_id: str | None, at: Instant) -> Piece:
    """Begin the work of a sub-agent, or of an agent whose prompt was not seen."""
    parent = agent.rpartition("/")[0] or None
    return Piece(piece_id, brain_id, Kind.SUBAGENT if parent else Kind.TURN, agent, at, at, None, parent, session_id)


def of_delegation(piece_id: str, event: Delegated) -> Piece:
    begun = Piece(piece_id, event.brain_id, Kind.DELEGATION, event.packet.subagent, event.at, event.at)
    task = event.packet.task[:MAX_PROMPT_CHARACTERS]
    begun = replace(begun, prompt=task, parent=event.agent, branch=event.baseline.branch)
    return replace(begun, delegation_id=event.delegation_id, mission_id=event.mission_id)


def of_run(piece_id: str, event: RunStarted, title: str | None, above: Piece | None) -> Piece:
    """Begin a run. Remit wraps a task in words of its own, so a mission's run has that mission's `title`.

    A peer or a fork that is given the whole prompt of the run `above` has that run's task.
    """
    setting, lineage = event.setting, event.lineage
    if lineage:
        kind = Kind.HAND_OFF if lineage.kind is LineageKind.DELEGATION else Kind.RUN
        task = above.prompt if above and above.mission_id and (above.prompt or "") in event.task else None
    else:
        kind, task = Kind.REVIEW if setting.mission_id and not setting.workspace else Kind.RUN, title
    begun = Piece(piece_id, event.brain_id, kind, event.agent, event.at, event.at)
    return replace(
        begun,
        prompt=(task or event.task)[:MAX_PROMPT_CHARACTERS],
        parent=above.agent if above and kind is Kind.HAND_OFF else None,
        runner=event.runner,
        mission_id=setting.mission_id,
        run_id=event.run_id,
    )


def from_spawn(piece: Piece, asked: Spawned) -> Piece:
    """Give a sub-agent its task, unless it works in another brain, which the words of the first must not reach."""
    if asked.brain_id != piece.brain_id:
        return piece
    return replace(piece, prompt=asked.task or asked.title or None, parent=asked.parent)


def with_packet(piece: Piece, given: Piece) -> Piece:
    """Let a piece take over the delegation that it works on, which is then no piece of its own."""
    prompt = given.prompt if piece.kind is Kind.RUN else piece.prompt or given.prompt
    return replace(
        piece,
        prompt=prompt,
        delegation_id=given.delegation_id,
        mission_id=piece.mission_id or given.mission_id,
        branch=piece.branch or given.branch,
    )


def seen_as(piece: Piece, seen: AgentSeen | None) -> Piece:
    """Say in which program, session and clone a piece goes on."""
    if seen is None:
        return piece
    return replace(piece, program=seen.program, session=seen.session, clone_id=piece.clone_id or seen.clone_id)


def with_files(piece: Piece, new: list[str]) -> Piece:
    return replace(piece, files=(*piece.files, *new)[:MAX_FILES], file_count=piece.file_count + len(new))


def without_files(piece: Piece, unmade: list[str]) -> Piece:
    files, count = tuple(path for path in piece.files if path not in unmade), piece.file_count - len(unmade)
    return replace(piece, files=files, file_count=count, changed_at=piece.changed_at if count else None)


def with_model(piece: Piece, model: str | None) -> Piece:
    return replace(piece, models=(*piece.models, model)) if model and model not in piece.models else piece


def cut_short(piece: Piece) -> Piece:
    """Close a turn as the next prompt comes. A program sends no stop for one that a person interrupted."""
    return replace(piece, ending=piece.ending or Stop.INTERRUPTED.value)


def evolve(piece: Piece, event: Event) -> Piece:
    """Follow a piece. An agent that edits after its stop is at work again."""
    match event:
        case EditSeen():
            edited = replace(piece, last_at=event.at, changed_at=piece.changed_at or event.at, branch=event.branch)
            return replace(edited, ending=None)
        case Rebound():
            return replace(piece, branch=event.baseline.branch or piece.branch)
        case TurnEnded():
            return replace(piece, last_at=event.at, ending=event.stop.value)
        case ChildSettled() if piece.ending is None:
            return replace(piece, last_at=event.at, ending=Stop.FINISHED.value)
        case RunFinished():
            return replace(piece, last_at=event.at, ending=event.status.value)
        case Graded():
            graded = replace(piece, outcome=event.grade.outcome, verdict=event.grade.verdict, awaits_subagent=False)
            if piece.kind is not Kind.DELEGATION or piece.outcome:  # An amendment is no more work.
                return graded
            return replace(graded, agent=event.subagent or piece.agent, last_at=event.at, ending=Stop.FINISHED.value)
        case EvidenceAdded():
            return replace(piece, outcome=event.outcome)
    return piece
