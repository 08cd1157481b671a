"""What is recorded of a mission's branch, and when."""

from collections.abc import Container, Iterable, Sequence

from msgspec.structs import replace

from remit.domain.callers import top_level_name
from remit.domain.instants import Instant
from remit.domain.limits import clip
from remit.domain.missions.branches import MAX_COMMITS_LISTED, BranchWork, DescribedCommit, ListedCommit
from remit.domain.missions.events import BranchObserved, LetterPosted, MissionEvent, MissionOpened, Opener
from remit.domain.missions.letters import Phase, Reason
from remit.domain.missions.state import MAX_TITLE_BYTES, Mission, evolve
from remit.domain.missions.titles import WITHHELD_SUBJECT
from remit.domain.secrets import mask

_MAY_BE_ON_TARGET = (Opener.HOOK, Opener.AGENT)


def is_followed(mission: Mission) -> bool:
    """Whether every look at the board asks git about a mission. One that was given up on may yet be merged."""
    work = mission.work
    if mission.phase.final:
        may_have_work = work.commit if work else mission.branch
        return mission.reason is Reason.ABANDONED and bool(may_have_work) and not mission.archived
    return mission.phase is Phase.MERGE_WAIT or is_observable(mission)


def is_observable(mission: Mission, *, afresh: bool = False) -> bool:
    """Whether git can say anything that changes a mission's state or, if it is asked `afresh`, anything at all."""
    has_work = mission.branch or mission.candidate or (mission.work and mission.work.commit)
    is_settled = mission.archived or (mission.phase is Phase.FAILED and mission.reason is not Reason.ABANDONED)
    return bool(has_work) and not mission.synthetic and (not is_settled or (afresh and not mission.candidate))


def is_on_target(mission: Mission) -> bool:
    """Whether a mission holds the commits that a hooked agent made straight on the target."""
    has_such_commits = mission.origin is Opener.HOOK or bool(mission.work and mission.work.tip)
    return has_such_commits and mission.branch is None and mission.candidate is None


def target_worker(mission: Mission, event: MissionEvent) -> str | None:
    """Name the session that, by this event, says that it works on a mission straight on the target."""
    if not isinstance(event, MissionOpened | LetterPosted) or mission.branch or not event.letter.author:
        return None
    takes_it_up = isinstance(event, MissionOpened) or (event.letter.phase is Phase.EXECUTING and not event.stamp)
    return top_level_name(event.letter.author) if takes_it_up and mission.origin in _MAY_BE_ON_TARGET else None


def must_search(mission: Mission, tip: str | None, *, afresh: bool) -> bool:
    """Whether what was last seen of a mission's work may be out of date, now that its branch is at `tip`."""
    work, candidate = mission.work or BranchWork(), mission.candidate
    if mission.branch is None or (mission.phase.final and candidate):
        return candidate is not None and candidate.commit != work.commit
    if mission.phase.final:
        return afresh and tip is not None and tip != work.tip
    return tip != work.tip or (afresh and not work.is_on_branch and not work.merged_into)


def as_sought(mission: Mission) -> Mission:
    """Give a mission with only what may lead to its work. A stamped one's branch may have gone on to other work."""
    if mission.candidate and (mission.phase.final or mission.branch is None):
        return replace(mission, branch=None, work=None)
    return mission


def is_later_work(mission: Mission, work: BranchWork) -> bool:
    """Whether work was committed after a mission had ended, so that it may be another's on the same branch."""
    return mission.phase.final and mission.candidate is None and (work.committed_at or "") > mission.updated_at


def dirt_matters(mission: Mission) -> bool:
    """Whether uncommitted changes could decide a mission's state."""
    is_decided = mission.phase.final or mission.phase is Phase.MERGE_WAIT or mission.is_merged
    return mission.branch is not None and not is_decided


def with_work(mission: Mission, work: BranchWork, branch: str | None) -> Mission:
    """Give a mission as it will be once this is recorded. If that is no news, it is the very same object."""
    if (work, branch) == (mission.work, mission.branch):
        return mission
    return evolve(mission, BranchObserved(mission.mission_id, mission.brain_id, work, branch, at=mission.updated_at))


def with_holder(work: BranchWork, holder: str | None, *, resembled: bool, is_scattered: bool) -> BranchWork:
    """Give the work with the branch that holds it. A doubt about a deleted branch stands until that is searched."""
    in_doubt = not holder and (resembled or (work.is_gone and work.may_be_merged))
    if (holder, in_doubt) == (work.merged_into, work.may_be_merged):
        return work
    is_gone = not holder if is_scattered else work.is_gone
    return replace(work, merged_into=holder, may_be_merged=in_doubt, is_gone=is_gone)


def once_pruned(work: BranchWork) -> BranchWork:
    """Give work whose commits git has pruned, so that nothing can show any more that the target lacks it."""
    return replace(work, may_be_merged=work.merged_into is None)


def work_of(commits: Sequence[DescribedCommit], base: str | None, known: BranchWork) -> BranchWork:
    """Describe the work that consists of these commits, oldest first. A `known` one keeps its title, erased or not."""
    first, kept = commits[:MAX_COMMITS_LISTED], {each.commit: each for each in known.commits}
    listed = tuple(
        kept.get(each.commit) or ListedCommit(each.commit, clip(mask(each.subject), MAX_TITLE_BYTES)) for each in first
    )
    return BranchWork(commits[-1].commit, base, listed, len(commits) - len(first), commits[-1].committed_at)


def with_subjects_only_of(safe: Container[str], work: BranchWork, recorded: Iterable[Mission]) -> BranchWork:
    """Withhold the subjects of all but the `safe` commits, unless one of the `recorded` missions has them masked."""
    known = {each.commit: each for each in work.commits if each.commit in safe}
    known |= {each.commit: each for mission in recorded if mission.work for each in mission.work.commits}
    listed = (known.get(each.commit) or ListedCommit(each.commit, WITHHELD_SUBJECT) for each in work.commits)
    return replace(work, commits=tuple(listed))


def record(mission: Mission, before: Mission, seen: Mission, at: Instant) -> list[BranchObserved]:
    """Record what was `seen` of a mission that was read as `before`, unless it is no news or may be out of date."""
    stands = (mission.work, mission.branch, mission.candidate) == (before.work, before.branch, before.candidate)
    if not stands or seen.work is None or (seen.work, seen.branch) == (mission.work, mission.branch):
        return []
    return [BranchObserved(mission.mission_id, mission.brain_id, seen.work, seen.branch, at=at)]
