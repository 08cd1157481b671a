"""What git's reflogs and merge commits still tell of a branch that was merged, reset, renamed or deleted."""

import re
from collections.abc import Iterable, Iterator, Sequence

from remit.domain.instants import Instant, is_earlier
from remit.domain.missions.branches import DescribedCommit
from remit.domain.missions.state import Mission
from remit.domain.values import Value

_COMMITS = re.compile(
    r"commit\b|cherry-pick:|revert:|am:|(rebase|pull)[^:]*\((pick|continue|reword|edit|squash|fixup)\)"
)
_MERGES = re.compile(r"(?:merge|pull) ?([^:]*): (Fast-forward|Merge made)|commit \(merge\): (.*)")
_REBASED = re.compile(r"(?:rebase|pull)[^:]*\(finish\): refs/heads/\S+ onto (\w+)")
_SWITCHED = re.compile(r"checkout: moving from (\S+) to ")
_RENAMED = re.compile(r"Branch: renamed refs/heads/(\S+) to ")
_NAMES_A_BRANCH = re.compile(
    r"Merge (?:branch '([^']+)'|remote-tracking branch '[^/']+/([^']+)'|pull request #\d+ from [^/\s]+/(\S+))"
    r"|Merged in (\S+) \(pull request"
)


class RefMove(Value, frozen=True):
    """One entry of a reflog. A list of them has the oldest first."""

    at: Instant
    """To the second."""
    old: str | None
    new: str | None
    action: str

    def is_before(self, moment: Instant) -> bool:
        """Whether it is known to be earlier. One from the same second may not be."""
        return is_earlier(self.at, moment)

    @property
    def renamed_from(self) -> str | None:
        return renamed[1] if (renamed := _RENAMED.match(self.action)) else None

    @property
    def makes_a_commit(self) -> bool:
        return bool(_COMMITS.match(self.action)) and not self.action.startswith("cherry-pick: fast-forward")


class WorkTrace(Value, frozen=True):
    """A revision at which a branch's work may have ended, and those that held what came before the work."""

    revision: str
    before: tuple[str, ...]


def made(moves: Iterable[RefMove], target: str | None) -> list[WorkTrace]:
    """List the work that was made by these moves, the newest first. What was only pulled or reset to is not work."""
    traces: list[WorkTrace] = []
    before: tuple[str, ...] | None = None
    for move in moves:
        merge, start = _MERGES.match(move.action), before or tuple(filter(None, [move.old]))
        if rebased := _REBASED.match(move.action):
            before = (rebased[1],)
        elif merge and (move.action.startswith("pull") or _is_the_target(merge[1] or merge[3] or "", target)):
            before = None if before is None or merge[2] == "Fast-forward" else (*before, f"{move.new}^2")
        elif merge or move.makes_a_commit:
            before = start
        elif move.old == move.new:
            continue
        else:
            before = None
        if before is not None and move.new:
            traces.append(WorkTrace(move.new, before))
    return traces[::-1]


def split_at_opening(
    moves: Sequence[RefMove], head: str | None, opened_at: Instant
) -> tuple[list[RefMove], list[RefMove]]:
    """Split a branch's moves into those before a mission was opened, at `head`, and those since.

    A reflog counts whole seconds, and by another clock than the log's, so the commit decides where it can.
    """
    at_head = [index for index, move in enumerate(moves) if head and move.new == head]
    if at_head:
        cut = max((index for index in at_head if moves[index].at <= opened_at), default=at_head[0]) + 1
    else:
        cut = 0 if head and moves and moves[0].old == head else sum(move.is_before(opened_at) for move in moves)
    return list(moves[:cut]), list(moves[cut:])


def while_on(branch: str, head_moves: Sequence[RefMove]) -> list[RefMove]:
    """Pick the moves that a worktree made on a branch that it has since left. They outlive the branch's own reflog."""
    picked, then_on = [], None
    for move in reversed(head_moves):
        if then_on == branch:
            picked.append(move)
        if switched := _SWITCHED.match(move.action):
            then_on = switched[1]
    return picked[::-1]


def former_names(moves: Iterable[RefMove]) -> list[str]:
    """List the names that a branch had before. A reflog is renamed with its branch."""
    return [move.renamed_from for move in moves if move.renamed_from]


def was_made_since(moves: Sequence[RefMove], moment: Instant) -> bool:
    """Whether a branch was created, and committed on, since a moment."""
    return bool(moves) and not moves[0].is_before(moment) and any(move.makes_a_commit for move in moves)


def was_made_again(mission: Mission, moves: Sequence[RefMove]) -> bool:
    """Whether these are the moves of another branch than a mission's, which took the name once that was deleted."""
    if not moves or moves[0].is_before(mission.opened_at) or not moves[0].action.startswith("branch: Created"):
        return False
    began_elsewhere = mission.head is not None and all(move.new != mission.head for move in moves)
    return began_elsewhere or is_earlier(mission.opened_at, moves[0].at)


def was_named_for(mission: Mission, moves: Iterable[RefMove]) -> bool:
    """Whether these are the moves of a mission's branch under a new name."""
    known = (mission.head, mission.work and mission.work.tip)
    renames = (move for move in moves if move.renamed_from == mission.branch)
    return any(not move.is_before(mission.opened_at) or move.new in known for move in renames)


def merges_of(
    mission: Mission, target_moves: Iterable[RefMove], target_commits: Iterable[DescribedCommit]
) -> Iterator[WorkTrace]:
    """Find where the target's reflog or its merge commits name a mission's branch as merged since it was opened."""
    branch = mission.branch
    for move in target_moves:
        if (merge := _MERGES.match(move.action)) and merge[1] in (branch, f"origin/{branch}") and move.old:
            yield WorkTrace(f"{move.new}^2" if merge[2] == "Merge made" else str(move.new), (move.old,))
    for commit in (each for each in target_commits if not is_earlier(each.committed_at, mission.opened_at)):
        if len(commit.parents) == 2 and (named := _NAMES_A_BRANCH.match(commit.subject)) and branch in named.groups():
            yield WorkTrace(commit.parents[1], commit.parents[:1])


def tip_at(moves: Sequence[RefMove], moment: Instant) -> str | None:
    """Say where a ref stood at a moment, as far as its reflog reaches."""
    earlier = [move.new for move in moves if move.at <= moment]
    return earlier[-1] if earlier else _oldest_tip(moves)


def tip_before(moves: Sequence[RefMove], moment: Instant) -> str | None:
    """Say where a ref is known to have stood before a moment. A move in the same second may have come after it."""
    return next((move.new for move in reversed(moves) if move.is_before(moment)), None) or _oldest_tip(moves)


def _oldest_tip(moves: Sequence[RefMove]) -> str | None:
    return next((move.old or move.new for move in moves), None)


def _is_the_target(merged: str, target: str | None) -> bool:
    """Whether what a merge names is the target, in any remote, or cannot be told from it."""
    words = re.findall(r"[^\s']+", merged.partition(" into ")[0])
    is_nameless = re.compile(r"[0-9a-f]{7,}|FETCH_HEAD|@\{.*|.*/HEAD").fullmatch
    return any(word == target or word.endswith(f"/{target}") or is_nameless(word) for word in words)
