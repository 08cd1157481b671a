"""What a runner's worktree held beside its commits, and how that goes on the record."""

from collections.abc import Collection, Iterable, Sequence

from msgspec.structs import replace

from remit.domain.attempts.events import WorkWarned
from remit.domain.events import Event
from remit.domain.instants import Instant
from remit.domain.missions.events import WorkKept
from remit.domain.missions.state import Mission
from remit.domain.missions.warnings import CandidateWarning, WarningKind, described, warning
from remit.domain.values import Value

MAX_STANDING = 12
_LEFT_OUT = frozenset(kind for kind in WarningKind if kind.endswith("_left_out")) - {WarningKind.EDIT_LEFT_OUT}


class Leftovers(Value, frozen=True):
    """What remains to be said once a runner's worktree is closed."""

    worktree: str | None = None
    """The worktree itself, if it had to stay."""
    files: str | None = None
    """The folder to which the files that stayed out of the commit were moved."""
    warnings: tuple[CandidateWarning, ...] = ()

    @property
    def kept(self) -> list[str]:
        return [folder for folder in (self.worktree, self.files) if folder]

    def described(self) -> list[str]:
        where = (f"Work that is not on its branch was kept in {folder}" for folder in self.kept)
        return [*map(described, self.warnings), *where]


def commits_aside(names: Sequence[str]) -> list[CandidateWarning]:
    """Warn of the branches and commits on which a runner worked, and then left."""
    return (
        [warning(WarningKind.COMMITS_ASIDE, text=f"See {', '.join(f'`{name}`' for name in names)}.")] if names else []
    )


def record(mission: Mission, left: Leftovers, at: Instant) -> list[Event]:
    """Record what one of a mission's runners left, whether or not the mission has ended."""
    ids, events = (mission.mission_id, mission.brain_id), list[Event]()
    if left.warnings:
        events.append(WorkWarned(*ids, left.warnings, at=at))
    return [*events, *(WorkKept(*ids, folder, at=at) for folder in left.kept if folder not in mission.kept)]


def inherited(retry: Mission, failed: Mission, at: Instant) -> list[Event]:
    """Have a retry name the folders that the failed mission kept, since its branch lacks that work too."""
    return [WorkKept(retry.mission_id, retry.brain_id, folder, at=at) for folder in failed.kept]


def taken_up(mission_id: str, brain_id: str, folder: str, at: Instant) -> WorkKept:
    """Record that a kept folder has gone, since a later attempt took over its work."""
    return WorkKept(mission_id, brain_id, folder, is_taken_up=True, at=at)


def standing(recorded: Iterable[CandidateWarning], paths: Collection[str]) -> list[CandidateWarning]:
    """Choose what earlier work's warnings still say of a commit. A file that it now holds is no longer left out."""
    found = []
    for each in dict.fromkeys(recorded):
        lacking = tuple(path for path in each.paths if path not in paths)
        if each.kind not in _LEFT_OUT:
            found.append(each)
        elif lacking or each.more:
            found.append(replace(each, paths=lacking))
    warned, notes = ([each for each in found if each.is_note is wanted] for wanted in (False, True))
    if notes:  # As one, since every attempt of a busy owner has one.
        merged = warning(notes[-1].kind, (path for each in notes for path in each.paths), notes[-1].text)
        notes = [replace(merged, more=merged.more + max(each.more for each in notes))]
    return [*warned[-MAX_STANDING:], *notes]
