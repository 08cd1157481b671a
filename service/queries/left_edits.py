"""Finding what agents edited straight on a target, and left uncommitted."""

from collections.abc import Iterable

from remit.domain.brains.events import Clone
from remit.domain.brains.state import Brain
from remit.domain.callers import top_level_name
from remit.domain.instants import Instant, plus
from remit.domain.sessions.left_edits import REMEMBERED_S, LeftEdits, content_of, still_uncommitted
from remit.projections.brains import Brains
from remit.projections.steps import Steps
from remit.service.app import App
from remit.service.brains.proof import target_of
from remit.service.ports.log import View
from remit.service.presences import live


def left_edits(app: App, view: View, brain_ids: Iterable[str]) -> list[LeftEdits]:
    """Look into each clone on this host. Only today's files can tell, so the past has none."""
    if view is not view.present:
        return []
    brains = (view.of(Brains)[name] for name in brain_ids)
    found = (_in_clone(app, view, brain, clone) for brain in brains for clone in app.places.clones_here(brain.clones))
    return [each for each in found if each]


def _in_clone(app: App, view: View, brain: Brain, clone: Clone) -> LeftEdits | None:
    steps, checkout = view.of(Steps), app.places.locate(clone.root)
    if checkout is None or (branch := checkout.branch) is None:
        return None
    edits = [each for each in steps.edits_in(checkout.root, plus(view.now, -REMEMBERED_S)) if each.branch == branch]
    if not edits or branch != target_of(app, brain, clone.root):
        return None
    if any(each.busy and (each.brain_id, each.branch) == (brain.brain_id, branch) for each in live(app, view)):
        return None
    now = app.changes.snapshot(checkout)
    if now.head is None or not (edits := still_uncommitted(edits, now.dirty, {})):
        return None
    if not (edits := still_uncommitted(edits, now.dirty, _last_commits(app, clone, now.head, edits[0].at))):
        return None
    files, last = tuple(sorted(each.path for each in edits)), edits[-1]
    noted = steps.unused_title(brain.brain_id, top_level_name(last.agent)) if brain.settings.prompts else None
    return LeftEdits(
        brain_id=brain.brain_id,
        clone_id=clone.clone_id,
        target=branch,
        files=files,
        other_files=len(now.dirty) - len(files),
        agent=last.agent,
        title=noted.title if noted else None,
        edited_at=last.at,
        content=content_of(files, now.dirty),
    )


def _last_commits(app: App, clone: Clone, head: str, since: Instant) -> dict[str, Instant]:
    """Say when each file was last committed, of those that were since a moment."""
    reader = app.branches.reader(clone.root, clone.common_dir)
    later = [each for each in reader.commits([head], []) if each.committed_at > since]
    paths = reader.paths([(None, each.commit) for each in later]) if later else {}
    return {path: each.committed_at for each in later for path in paths.get(each.commit, ())}
