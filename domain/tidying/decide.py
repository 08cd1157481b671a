"""What tidying may remove, and why it leaves the rest."""

from collections.abc import Collection, Sequence
from enum import StrEnum

from remit.domain.events import Event
from remit.domain.instants import DAY, Instant, plus
from remit.domain.missions.decide import archive
from remit.domain.missions.letters import Phase
from remit.domain.missions.state import Mission
from remit.domain.paths import is_within
from remit.domain.presences.events import Presence
from remit.domain.secrets.names import is_secret_file
from remit.domain.stamps import Stamp, digest
from remit.domain.tidying.events import ItemKind, Tidied, TidyItem
from remit.domain.values import Value
from remit.domain.wording import some_of

OLD_DAYS = 7
_MAX_NAMED = 3
_DATA_ENDINGS = (".csv", ".tsv", ".jsonl", ".parquet", ".xlsx", ".db", ".sqlite", ".sqlite3", ".ipynb", ".patch")


class WhyLeft(StrEnum):
    NO_MISSION = "no_mission"
    OPEN_MISSION = "open_mission"
    BUILT_ON = "built_on"
    AT_WORK = "at_work"
    KEPT_WORK = "kept_work"
    STASH = "stash"
    GIT_BUSY = "git_busy"
    UNMERGED = "unmerged"
    PRIMARY = "primary"
    CURRENT_DIRECTORY = "current_directory"
    DETACHED = "detached"
    LOCKED = "locked"
    MISSING = "missing"
    DIRTY = "dirty"
    IGNORED_FILES = "ignored_files"
    SUBMODULE_WORK = "submodule_work"
    CHANGED = "changed"
    FAILED = "failed"


_SENTENCES = {
    WhyLeft.NO_MISSION: "No mission owns it",
    WhyLeft.OPEN_MISSION: "It has an open mission",
    WhyLeft.BUILT_ON: "An open mission stands on it",
    WhyLeft.AT_WORK: "Someone is at work there",
    WhyLeft.KEPT_WORK: "Its mission has work kept in a folder",
    WhyLeft.STASH: "A stash was made on it",
    WhyLeft.GIT_BUSY: "A rebase, merge or bisection is under way",
    WhyLeft.UNMERGED: "It has a commit whose change is not in the target",
    WhyLeft.PRIMARY: "It is checked out in the clone's own folder",
    WhyLeft.CURRENT_DIRECTORY: "Its worktree holds the current directory",
    WhyLeft.DETACHED: "It is on no branch",
    WhyLeft.LOCKED: "Its worktree is locked",
    WhyLeft.MISSING: "Its worktree's folder is missing. If that is for good, run `git worktree prune`",
    WhyLeft.DIRTY: "Its worktree has uncommitted work",
    WhyLeft.IGNORED_FILES: "Its worktree has ignored files that are no by-products",
    WhyLeft.SUBMODULE_WORK: "Its worktree has work in a submodule or another repository",
    WhyLeft.CHANGED: "It has changed since it was listed",
    WhyLeft.FAILED: "It could not be read or removed",
}


class Hindrance(Value, frozen=True):
    reason: WhyLeft
    message: str


class LeftItem(TidyItem, frozen=True, kw_only=True):
    reason: WhyLeft
    message: str


class Worktree(Value, frozen=True):
    folder: str
    branch: str | None
    is_main: bool = False
    is_locked: bool = False


class LocalBranch(Value, frozen=True):
    name: str
    commit: str
    worktrees: tuple[Worktree, ...] = ()
    created_at: Instant | None = None
    has_stash: bool = False
    is_busy: bool = False
    """A worktree that lists as detached will return to it."""


class InUse(Value, frozen=True):
    """What goes on in a brain, on this host."""

    open_missions: Sequence[Mission] = ()
    """Those that have neither ended nor been merged."""
    presences: Sequence[Presence] = ()
    attempted: Collection[str] = ()
    """The missions that have an attempt which has not ended."""
    kept: Collection[str] = ()
    """The missions with a kept folder that is still there."""
    directory: str = ""


def hindrance(reason: WhyLeft, names: Sequence[str] = ()) -> Hindrance:
    named = f": {some_of(names, _MAX_NAMED)}" if names else ""
    return Hindrance(reason, f"{_SENTENCES[reason]}{named.rstrip('.')}.")


def owners_of(branch: LocalBranch, named: Sequence[Mission]) -> list[Mission]:
    """Keep the missions whose branch this is, oldest first. One that ended before it was made had a namesake."""

    def owns(mission: Mission) -> bool:
        has_its_work = mission.offers(branch.commit)
        return has_its_work or not mission.phase.final or (branch.created_at or "") <= mission.updated_at

    return sorted(filter(owns, named), key=lambda mission: mission.updated_at)


def why_in_use(branch: LocalBranch, owners: Sequence[Mission], use: InUse) -> Hindrance | None:
    """Say why a branch and its worktrees stay, as far as that needs no look at its commits or files."""
    ids, folders = {each.mission_id for each in owners}, [each.folder for each in branch.worktrees]
    agents = [
        each.agent_id for each in use.presences if each.branch == branch.name or is_within(each.worktree, *folders)
    ]
    named = {
        WhyLeft.OPEN_MISSION: [each.mission_id for each in use.open_missions if each.branch == branch.name],
        WhyLeft.BUILT_ON: [each.mission_id for each in use.open_missions if ids & _built_on(each)],
        WhyLeft.AT_WORK: [*agents, *sorted(ids.intersection(use.attempted))],
        WhyLeft.KEPT_WORK: sorted(ids.intersection(use.kept)),
    }
    plain = {
        WhyLeft.STASH: branch.has_stash,
        WhyLeft.GIT_BUSY: branch.is_busy,
        WhyLeft.PRIMARY: any(each.is_main for each in branch.worktrees),
        WhyLeft.CURRENT_DIRECTORY: is_within(use.directory, *folders),
        WhyLeft.LOCKED: any(each.is_locked for each in branch.worktrees),
    }
    if not owners and not named[WhyLeft.OPEN_MISSION]:
        return hindrance(WhyLeft.NO_MISSION)
    found = [hindrance(why, names) for why, names in named.items() if names]
    found += (hindrance(why) for why, holds in plain.items() if holds)
    return next(iter(found), None)


def why_replaced_stays(successor: Mission, *, is_in_target: bool) -> Hindrance | None:
    """Say why a runner's replaced commits stay. `successor` is their mission, or the retry that took its place."""
    if not successor.phase.final:
        return hindrance(WhyLeft.OPEN_MISSION, [successor.mission_id])
    return None if is_in_target else hindrance(WhyLeft.UNMERGED)


def why_record_stays(mission: Mission, use: InUse) -> Hindrance | None:
    """Say why an old mission's failure and log stay. Its card is all that points to a kept folder."""
    if mission.mission_id in use.kept:
        return hindrance(WhyLeft.KEPT_WORK, mission.kept)
    if waiting := [each.mission_id for each in use.open_missions if mission.mission_id in _built_on(each)]:
        return hindrance(WhyLeft.BUILT_ON, waiting)
    return hindrance(WhyLeft.AT_WORK) if mission.mission_id in use.attempted else None


def has_old(kind: ItemKind, mission: Mission, now: Instant) -> bool:
    """Whether a mission ended long enough ago for its failure, or its log, to go."""
    has_one = mission.phase.final if kind is ItemKind.LOG else mission.phase is Phase.FAILED and not mission.archived
    return has_one and is_old(mission.updated_at, now)


def is_old(ended_at: Instant | None, now: Instant) -> bool:
    return ended_at is not None and ended_at <= plus(now, -OLD_DAYS * DAY)


def is_never_a_by_product(path: str) -> bool:
    """Whether an ignored file is a secret or data, which no build makes again, even in a folder such as `out/`."""
    return is_secret_file(path) or path.lower().endswith(_DATA_ENDINGS)


def item_subject(brain_id: str, item: TidyItem) -> str:
    return f"{brain_id}:{digest(item)}"


def record(
    brain_id: str, host: str, item: TidyItem, mission: Mission | None, stamp: Stamp | None, at: Instant
) -> list[Event]:
    """Record a removal. For a failure, the record is all that there is to do."""
    archived = archive(mission, None, at) if mission and item.kind is ItemKind.FAILURE else []
    return [*archived, Tidied(brain_id, host, item, stamp, at=at)]


def _built_on(mission: Mission) -> set[str | None]:
    stacked = (each.mission_id for each in (mission.stack.on if mission.stack else ()))
    return {*mission.after, *mission.behind, *stacked, mission.retry_of}
