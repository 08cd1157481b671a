"""Finding the file that the owner asks about in the Hall, where nobody stands in a worktree."""

from collections.abc import Iterator, Sequence
from heapq import nlargest

from remit.domain.brains.sight import Sight
from remit.domain.brains.state import Brain
from remit.domain.checkouts import Checkout
from remit.domain.lines.places import asked_lines
from remit.domain.missions.state import Mission
from remit.domain.refusals import Code, Refusal
from remit.domain.values import Value
from remit.projections.brains import Brains
from remit.projections.lines import LastWritten, WrittenLines
from remit.service.app import App
from remit.service.missions.lookup import find_mission
from remit.service.ports.log import View
from remit.service.queries.why import Why, why_in

RECENT = 20
_EDITS_SEARCHED = 200


class FileVersion(Value, frozen=True):
    brain: Brain
    checkout: Checkout
    commit: str | None = None
    """None for the file in the worktree."""


def lately_written(view: View, brains: Sequence[Brain], limit: int) -> list[LastWritten]:
    found = (each for brain in brains for each in view.of(WrittenLines).last_written(brain.brain_id, limit))
    return nlargest(limit, found, key=lambda each: each.at)


def versions_of(app: App, view: View, brains: Sequence[Brain], typed: str) -> list[FileVersion]:
    """For each brain that has a file, the first checkout with it: a clone, or where an agent last wrote it.

    In the past it is the file as that checkout had last committed it then.
    """
    found = (next(_holding(app, view, brain, typed), None) for brain in brains)
    return [each for each in found if each]


def version_in_mission(app: App, view: View, seen: Sight, mission_id: str, typed: str) -> FileVersion:
    """A file as a mission's diff shows it: in its worktree while that has uncommitted work, or else in its commit."""
    mission = find_mission(view, seen, mission_id)
    brain, commit = view.of(Brains)[mission.brain_id], _commit_of(mission)
    is_in_worktree = view is view.present and not mission.phase.final and mission.candidate is None
    for each in _holding(app, view, brain, typed) if is_in_worktree else ():
        if each.checkout.branch == mission.branch:
            return each
    for checkout in _clones(app, view, brain):
        if commit and app.blames.commit(checkout, commit):
            return FileVersion(brain, checkout, commit)
    message = f"No checkout on this host has the work of {mission.mission_id}."
    raise Refusal(Code.INVALID_INPUT, message, "Ask for the file by its path alone.")


def why_of(app: App, view: View, seen: Sight, version: FileVersion, typed: str) -> Why:
    return why_in(app, view, seen, version.brain, version.checkout, version.checkout.root, typed, version.commit)


def _commit_of(mission: Mission) -> str | None:
    return mission.candidate.commit if mission.candidate else mission.work.commit if mission.work else None


def _clones(app: App, view: View, brain: Brain) -> Iterator[Checkout]:
    """Today's, since a clone that has left the brain may be another repository now."""
    clones = app.places.clones_here(view.present.of(Brains)[brain.brain_id].clones)
    return filter(None, (app.places.locate(clone.root) for clone in clones))


def _holding(app: App, view: View, brain: Brain, typed: str) -> Iterator[FileVersion]:
    clones = list(_clones(app, view, brain))
    names = dict.fromkeys((typed, path := asked_lines(typed, lambda name: False).path))
    edits = view.of(WrittenLines).of_path(brain.brain_id, path, _EDITS_SEARCHED)
    worktrees = filter(None, map(app.places.locate, dict.fromkeys(edit.site.worktree for edit in edits)))
    for checkout in (*clones, *(each for each in worktrees if any(each.common_dir == x.common_dir for x in clones))):
        commit = None if view is view.present else app.blames.commit_at(checkout, view.now)
        if (commit or view is view.present) and any(app.blames.has(checkout, name, commit) for name in names):
            yield FileVersion(brain, checkout, commit)
