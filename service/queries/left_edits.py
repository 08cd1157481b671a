"""Finding what agents edited and did not commit, on a target or on a mission's branch."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice

from msgspec.structs import replace

from remit.domain.brains.events import Clone
from remit.domain.callers import top_level_name
from remit.domain.instants import Instant, plus
from remit.domain.landing.review import repeats
from remit.domain.lines.events import LinesWritten
from remit.domain.missions.derived_state import MissionState
from remit.domain.missions.state import Mission
from remit.domain.refusals import Refusal
from remit.domain.sessions.left_edits import (
    REFLOG_NOTE,
    REMEMBERED_S,
    LeftEdits,
    offered,
    still_uncommitted,
)
from remit.projections.board import Board, BoardGroup
from remit.projections.lines import WrittenLines
from remit.projections.steps import Steps
from remit.service.app import App
from remit.service.missions.branch_ends import last_end_on
from remit.service.missions.clones import BrainClones
from remit.service.ports.branches import CloneReader
from remit.service.ports.log import View
from remit.service.presences import live
from remit.service.queries.mission_states import MissionStates

MAX_BRANCHES = 10
"""Of one brain, since each takes a look at all the files of its worktree."""
_EDITS_READ = 200
_LANDED_READ = 20
_IN_HAND = (
    MissionState.WORKING,
    MissionState.BLOCKED,
    MissionState.WAITING,
    MissionState.IN_REVIEW,
    MissionState.MERGED,
)


def left_edits(states: MissionStates, brain_ids: Iterable[str]) -> list[LeftEdits]:
    """Look into the checkouts on this host. Only today's files can tell, so the past has none."""
    if states.view is not states.view.present:
        return []
    found: list[LeftEdits] = []
    for brain_id in brain_ids:
        clones = states.observer.clones(states.view, brain_id)
        missions = [each for each in states.followed([brain_id]) if not (each.phase.final or each.runner_id)]
        found += filter(None, (_on_target(states, clones, clone, missions) for clone in clones.here.values()))
        places = islice(chain(_dirty_branches(clones, missions), _without_a_mission(states, clones)), MAX_BRANCHES)
        found += filter(None, (_left_in(states, clones, *place) for place in places))
    return found


def written_in(view: View, brain_id: str, worktree: str, path: str) -> list[LinesWritten]:
    """Give the changes that agents lately made to a file. An edit that was asked for and denied has none."""
    since, edits = plus(view.now, -REMEMBERED_S), view.of(WrittenLines).of_path(brain_id, path, _EDITS_READ)
    return [each for each in edits if each.site.worktree == worktree and each.at >= since]


def _dirty_branches(clones: BrainClones, missions: Sequence[Mission]) -> Iterator[tuple[Clone, str, Mission | None]]:
    for mission in (each for each in reversed(missions) if each.work and each.work.is_dirty):
        place = clones.clone_of(mission)
        head = clones.reader(place[1]).heads.get(str(mission.branch)) if place else None
        if place and head and head.worktree:
            yield place[1], head.worktree, mission


def _without_a_mission(states: MissionStates, clones: BrainClones) -> Iterator[tuple[Clone, str, Mission | None]]:
    """Find the checked-out branches that have no open mission, and an edit since their last one ended.

    An agent may go on after a landing, and a person may take edits along to a new branch.
    """
    view, brain_id, board = states.view, clones.brain.brain_id, states.view.of(Board)
    for clone in clones.here.values():
        for branch, head in clones.reader(clone).heads.items():
            if head.worktree and branch != clones.target and not board.on_branch(brain_id, branch):
                since = max(filter(None, (plus(view.now, -REMEMBERED_S), last_end_on(view, brain_id, branch))))
                if view.of(Steps).edits_in(head.worktree, since):
                    yield clone, head.worktree, None


def _on_target(
    states: MissionStates, clones: BrainClones, clone: Clone, missions: Sequence[Mission]
) -> LeftEdits | None:
    """Find the edits on the target, unless a mission has them as they are and needs no further press for them."""
    reader = clones.reader(clone)
    worktree = head.worktree if (head := reader.heads.get(str(clones.target))) else None
    if not worktree or (left := _left_in(states, clones, clone, worktree, None)) is None:
        return None
    for mission in (each for each in reversed(missions) if each.branch in reader.heads):
        if content := _copy_on(reader, str(mission.branch), worktree, states):
            is_in_hand, copy = states.state(mission) in _IN_HAND, reader.heads[str(mission.branch)].commit
            if content == left.content and is_in_hand:
                return None
            if not mission.is_merged and (not is_in_hand or _may_replace(states.app, clone, left, copy)):
                return replace(left, mission_id=mission.mission_id, title=left.title or mission.title)
    return left


def _may_replace(app: App, clone: Clone, left: LeftEdits, copy: str) -> bool:
    """Whether the edits supersede a copy that nobody has found fault with. If that cannot be told, both are kept."""
    place = (left.worktree, [clone.common_dir])
    with suppress(Refusal):
        copied = app.previews.diff(*place, f"{copy}^", copy)
        paths = [path for file in copied for path in file.paths]
        return repeats(copied, app.previews.worktree_diff(*place, left.head, paths))
    return False


def _copy_on(reader: CloneReader, branch: str, worktree: str, states: MissionStates) -> str | None:
    """Give the `content` of the edits that a branch is a copy of, if nobody took it up and they are all still here.

    Otherwise the branch may be all that is left of them, and a later press must not replace it.
    """
    moves, head = reader.moves(f"refs/heads/{branch}"), reader.heads[branch]
    if head.worktree or not (moves and moves[-1].action.startswith(REFLOG_NOTE)):
        return None
    checkout = states.app.places.locate(worktree)
    dirty = states.app.changes.snapshot(checkout).dirty if checkout else {}
    is_all_here = reader.paths([(None, head.commit)])[head.commit] <= dirty.keys()
    return moves[-1].action.removeprefix(REFLOG_NOTE) if is_all_here else None


def _left_in(
    states: MissionStates, clones: BrainClones, clone: Clone, worktree: str, mission: Mission | None
) -> LeftEdits | None:
    """Read one checkout. `mission` is that of its branch."""
    app, view, brain, steps = states.app, states.view, clones.brain, states.view.of(Steps)
    if (checkout := app.places.locate(worktree)) is None or (branch := checkout.branch) is None:
        return None
    # Edits come along when someone switches branches, so the branch on which each was made says nothing.
    edits = steps.edits_in(checkout.root, plus(view.now, -REMEMBERED_S))
    if not edits:
        return None
    if any(each.busy and (each.brain_id, each.branch) == (brain.brain_id, branch) for each in live(app, view)):
        return None
    now = app.changes.snapshot(checkout)
    made = (x for x in edits if not steps.was_unmade(x) or written_in(view, brain.brain_id, x.worktree, x.path))
    landed = _landed_copies(view, brain.brain_id, clone) if now.dirty and branch == clones.target else {}
    edits = still_uncommitted(made, now.dirty, landed)
    if now.head is None or not edits:
        return None
    if not (edits := still_uncommitted(edits, now.dirty, _last_commits(clones.reader(clone), now.head, edits[0].at))):
        return None
    files, last = tuple(sorted(each.path for each in edits)), edits[-1]
    noted = steps.unused_title(brain.brain_id, top_level_name(last.agent)) if brain.settings.prompts else None
    return LeftEdits(
        brain_id=brain.brain_id,
        clone_id=clone.clone_id,
        worktree=checkout.root,
        branch=branch,
        head=now.head,
        is_on_target=branch == clones.target,
        mission_id=mission.mission_id if mission else None,
        files=files,
        other_files=len(now.dirty) - len(files),
        agent=last.agent,
        editors={each.path: each.agent for each in edits},
        began_at=edits[0].at,
        title=noted.title if noted else mission.title if mission else None,
        edited_at=last.at,
        blobs=offered(files, now.dirty),
    )


def _landed_copies(view: View, brain_id: str, clone: Clone) -> dict[str, Instant]:
    """Say when each file was last copied into work that landed. After a pull request, it stays dirty until a pull."""
    landed = view.of(Board).in_group([brain_id], BoardGroup.LANDED, _LANDED_READ)
    return {path: at for x in reversed(landed) if x.clone_id == clone.clone_id for path, at in x.landed_edits.items()}


def _last_commits(reader: CloneReader, head: str, since: Instant) -> dict[str, Instant]:
    """Say when each file was last committed, of those that were since a moment."""
    later = reader.committed_since(head, since)
    paths = reader.paths([(None, each.commit) for each in later]) if later else {}
    return {path: each.committed_at for each in later for path in paths.get(each.commit, ())}
