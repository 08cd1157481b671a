"""A mission's state, folded from its events."""

from msgspec.structs import replace

from remit.domain.gates import GateResult
from remit.domain.instants import HOUR, Instant
from remit.domain.limits import clip
from remit.domain.missions.branches import BranchWork
from remit.domain.missions.events import (
    BranchObserved,
    GateRan,
    LetterPosted,
    MissionArchived,
    MissionAssigned,
    MissionEvent,
    MissionMoved,
    MissionOpened,
    MissionStacked,
    Opener,
    PullRequest,
    PullRequestOpened,
    Stack,
    TurnTaken,
    WorkKept,
    is_sent_back,
)
from remit.domain.missions.letters import Candidate, Capability, Letter, Phase, Reason
from remit.domain.missions.titles import TitleSource, follows_commits, title_from
from remit.domain.values import Value

MAX_TITLE_BYTES = 300
LEAD_IN_S = HOUR
"""How long before a mission opens its work may have begun. An agent reads and delegates before its first edit."""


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
    pull_request: PullRequest | None = None
    """The last that the owner opened, which may be for an earlier candidate."""
    in_review: bool = False
    """That request is for the waiting candidate, which so needs nothing of the owner here."""
    title_source: TitleSource = TitleSource.GIVEN
    head: str | None = None
    """The commit that was checked out where it was opened."""
    clone_id: str | None = None
    copies_edits: bool = False
    """Its branch is a copy of edits that stay uncommitted on the target, which is where its agent works."""
    work: BranchWork | None = None
    """None until git has been asked."""
    red_commit: str | None = None
    """The commit that its gate last judged, if that was red."""
    returned_commit: str | None = None
    """The last that the owner sent back."""
    withdrawn: bool = False
    """Its work is done, and has only to be brought up to date with its predecessors'."""
    owes_candidate: bool = False
    """Its candidate was withdrawn, and neither a new one nor the owner's stamp has come since."""

    @property
    def is_linked(self) -> bool:
        """Whether it comes after another mission, or belongs to a plan."""
        return bool(self.after or self.plan_id)

    @property
    def active_at(self) -> Instant:
        """When its last letter was posted or, if that is later and it is open, its last commit was made."""
        committed_at = self.work.committed_at if self.work and not self.phase.final else None
        return max(self.updated_at, committed_at or self.updated_at)

    def offers(self, commit: str | None) -> bool:
        """Whether this commit is its candidate's."""
        return self.candidate is not None and self.candidate.commit == commit

    @property
    def was_sent_back(self) -> bool:
        """Whether the owner has returned its newest commit, which a gate would only bring back unchanged."""
        is_open = self.candidate is None and not self.phase.final
        return is_open and self.returned_commit is not None and self.returned_commit == (self.work and self.work.commit)

    @property
    def is_merged(self) -> bool:
        return self.work is not None and self.work.merged_into is not None

    @property
    def landed_edits(self) -> dict[str, Instant]:
        """If it landed as a copy of edits that were left on the target, its files and when they were copied."""
        if not (self.copies_edits and self.phase is Phase.LANDED and self.is_merged and self.candidate and self.work):
            return {}
        return dict.fromkeys(self.candidate.paths, max(self.opened_at, self.work.committed_at or self.opened_at))

    @property
    def may_be_merged(self) -> bool:
        return self.work is not None and self.work.may_be_merged

    @property
    def is_in_doubt(self) -> bool:
        """Whether it may be merged, and the owner has yet to settle that by ending it."""
        return self.may_be_merged and not self.phase.final


def evolve(mission: Mission | None, event: MissionEvent) -> Mission:
    if isinstance(event, MissionOpened):
        opening = (event.origin, event.at, event.at, event.letter.author, event.block_declared)
        opened = Mission(event.mission_id, event.brain_id, *opening, event.report_id, event.retry_of)
        title_source = event.title_source or _implied_source(event)
        opened = replace(opened, copies_edits=bool(event.takes_edits_of))
        return replace(
            _after(opened, event.letter), title_source=title_source, head=event.head, clone_id=event.clone_id
        )
    assert mission is not None
    if isinstance(event, BranchObserved):
        return _observed(replace(mission, work=event.work, branch=event.branch), event.work)
    if isinstance(event, GateRan) and event.run.result.is_verdict:
        return replace(mission, red_commit=event.run.commit if event.run.result is GateResult.RED else None)
    if isinstance(event, LetterPosted):
        declared = mission.block_declared or event.block_declared
        owes = event.withdraws or (mission.owes_candidate and not (event.letter.candidate or event.stamp))
        posted = _after(mission, event.letter)
        if mission.candidate and is_sent_back(event):
            posted = replace(posted, returned_commit=mission.candidate.commit)
        return replace(posted, block_declared=declared, withdrawn=event.withdraws, owes_candidate=owes)
    if isinstance(event, MissionMoved):
        return replace(mission, brain_id=event.brain_id, block_id=event.block_id)
    if isinstance(event, MissionAssigned):
        return replace(mission, after=event.assignment.after, plan_id=event.assignment.plan_id)
    if isinstance(event, TurnTaken):
        return replace(mission, behind=(*mission.behind, event.behind))
    if isinstance(event, MissionStacked):
        return replace(mission, stack=event.stack)
    if isinstance(event, PullRequestOpened):
        in_review = mission.phase is Phase.MERGE_WAIT and _is_for(event.request, mission.candidate)
        return replace(mission, pull_request=event.request, in_review=in_review)
    if isinstance(event, WorkKept):
        others = tuple(folder for folder in mission.kept if folder != event.folder)
        return replace(mission, kept=others if event.is_taken_up else (*others, event.folder))
    return replace(mission, archived=True) if isinstance(event, MissionArchived) else mission


def _implied_source(opened: MissionOpened) -> TitleSource:
    """Say where a title came from. In format 1 a hook took a sub-agent's task, or else the branch's name."""
    if opened.origin is not Opener.HOOK:
        return TitleSource.GIVEN
    return TitleSource.PLACEHOLDER if opened.letter.title == opened.letter.branch else TitleSource.PROMPT


def _observed(mission: Mission, work: BranchWork) -> Mission:
    """Let the commits name a mission that has no better title. Merged work was not abandoned, so it opens again."""
    if follows_commits(mission.title, mission.title_source) and (title := title_from(work)):
        mission = replace(mission, title=title, title_source=TitleSource.COMMITS)
    if work.merged_into and mission.reason is Reason.ABANDONED and not mission.archived:
        return replace(mission, phase=Phase.EXECUTING, reason=None)
    return mission


def _after(mission: Mission, letter: Letter) -> Mission:
    return replace(
        mission,
        updated_at=letter.at,
        title=clip(letter.title, MAX_TITLE_BYTES) if letter.title else mission.title,
        title_source=TitleSource.GIVEN if letter.title else mission.title_source,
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
        in_review=mission.in_review and not letter.phase.final and _is_for(mission.pull_request, letter.candidate),
        reason=letter.reason,
        synthetic=mission.synthetic or letter.synthetic,
    )


def _is_for(request: PullRequest | None, candidate: Candidate | None) -> bool:
    return request is not None and candidate is not None and request.commit == candidate.commit
