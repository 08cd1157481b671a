"""A mission's state, folded from its events."""

from msgspec.structs import replace

from remit.domain.instants import Instant
from remit.domain.limits import clip
from remit.domain.missions.events import (
    LetterPosted,
    MissionArchived,
    MissionAssigned,
    MissionEvent,
    MissionMoved,
    MissionOpened,
    MissionStacked,
    Opener,
    Stack,
    TurnTaken,
    WorkKept,
)
from remit.domain.missions.letters import Candidate, Capability, Letter, Phase, Reason
from remit.domain.values import Value

MAX_TITLE_BYTES = 300


class Mission(Value, frozen=True):
    mission_id: str
    brain_id: str
    origin: Opener
    opened_at: Instant
    updated_at: Instant
    opened_by: str | None
    block_declared: bool
    report_id: str | None
    retry_of: str | None
    title: str = ""
    phase: Phase = Phase.JUDGING
    letter_id: str = ""
    """The head of its chain."""
    mission_seq: int = 0
    agent: str | None = None
    """The last named author."""
    block_id: str | None = None
    branch: str | None = None
    delegation_id: str | None = None
    runner_id: str | None = None
    capability: Capability | None = None
    candidate: Candidate | None = None
    """The waiting one, or in a final phase the one that was landed or rejected."""
    reason: Reason | None = None
    synthetic: bool = False
    archived: bool = False
    kept: tuple[str, ...] = ()
    """The folders that hold work of its runners which is not on its branch."""
    after: tuple[str, ...] = ()
    """The missions whose work it builds on."""
    behind: tuple[str, ...] = ()
    """Those that go first since they change the same files."""
    stack: Stack | None = None
    plan_id: str | None = None


def evolve(mission: Mission | None, event: MissionEvent) -> Mission:
    if isinstance(event, MissionOpened):
        opening = (event.origin, event.at, event.at, event.letter.author, event.block_declared)
        return _after(
            Mission(event.mission_id, event.brain_id, *opening, event.report_id, event.retry_of), event.letter
        )
    assert mission is not None
    if isinstance(event, LetterPosted):
        return replace(_after(mission, event.letter), block_declared=mission.block_declared or event.block_declared)
    if isinstance(event, MissionMoved):
        return replace(mission, brain_id=event.brain_id, block_id=event.block_id)
    if isinstance(event, MissionAssigned):
        return replace(mission, after=event.assignment.after, plan_id=event.assignment.plan_id)
    if isinstance(event, TurnTaken):
        return replace(mission, behind=(*mission.behind, event.behind))
    if isinstance(event, MissionStacked):
        return replace(mission, stack=event.stack)
    if isinstance(event, WorkKept):
        return replace(mission, kept=(*mission.kept, event.folder))
    return replace(mission, archived=True) if isinstance(event, MissionArchived) else mission


def _after(mission: Mission, letter: Letter) -> Mission:
    return replace(
        mission,
        updated_at=letter.at,
        title=clip(letter.title, MAX_TITLE_BYTES) if letter.title else mission.title,
        phase=letter.phase,
        letter_id=letter.letter_id,
        mission_seq=letter.mission_seq,
        agent=letter.author or mission.agent,
        block_id=letter.block_id or mission.block_id,
        branch=letter.branch or mission.branch,
        delegation_id=letter.delegation_id or mission.delegation_id,
        runner_id=letter.runner_id or mission.runner_id,
        capability=letter.capability or mission.capability,
        candidate=mission.candidate if letter.phase.final else letter.candidate,
        reason=letter.reason,
        synthetic=mission.synthetic or letter.synthetic,
    )
