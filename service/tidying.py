"""Listing what is finished, and removing it."""

from collections.abc import Sequence

from msgspec.structs import replace

from remit.domain.callers import Caller, require_owner
from remit.domain.refusals import Code, Refusal
from remit.domain.stamps import Stamp
from remit.domain.tidying import decide
from remit.domain.tidying.decide import Hindrance, WhyLeft, hindrance
from remit.domain.tidying.events import ItemKind, TidyItem
from remit.projections.board import Board
from remit.projections.brains import Brains
from remit.service.app import App
from remit.service.brains.binding import bind, sight
from remit.service.queries.tidying import Tidying, TidySurvey, left_item


def tidy(app: App, caller: Caller, *, remove: bool = False) -> Tidying:
    """List what is finished in the caller's brain or, for the owner, `remove` it."""
    if remove:
        require_owner(caller, "tidy up")
    binding = bind(app, caller)
    if remove:
        return remove_finished(app, binding.brain.brain_id, binding.checkout.root)
    with app.log.read() as view:
        found, shows = TidySurvey(app, view, binding.brain, binding.checkout.root).all(), sight(app, view, caller).shows
    finished, left = ([each for each in items if shows(each.mission_id)] for items in (found.finished, found.left))
    return replace(found, finished=finished, left=left)


def remove_shown(app: App, stamp: Stamp) -> list[Tidying]:
    """Remove the items that the owner's page showed, as far as they are finished still."""
    brain_ids = dict.fromkeys(subject.partition(":")[0] for subject in stamp.subjects)
    with app.log.read() as view:
        if not all(view.of(Brains).named(brain_id) for brain_id in brain_ids):
            raise Refusal(Code.UNKNOWN_BRAIN, "There is no such brain.", "Reload the page.")
    return [remove_finished(app, brain_id, stamp=stamp) for brain_id in brain_ids]


def remove_finished(app: App, brain_id: str, directory: str = "", stamp: Stamp | None = None) -> Tidying:
    """Remove each item that is judged finished once more just before. One that fails stops no other."""
    with app.log.read() as view:
        survey = TidySurvey(app, view, view.of(Brains)[brain_id], directory)
        found = survey.all()
    with app.log.transaction() as log:  # Once a branch has gone, only this shows that its work was merged.
        survey.states.observer.record(log)
    removed, left = list[TidyItem](), list(found.left)
    for item in _shown(found, stamp):
        with app.log.read() as view:
            why = TidySurvey(app, view, view.of(Brains)[brain_id], directory, survey.done).why_left(item)
        if why := why or _remove(app, item):
            left.append(left_item(item, why))
            continue
        with app.log.transaction() as log:
            mission = log.of(Board).missions.get(item.mission_id or "")
            log.append(*decide.record(brain_id, app.host, item, mission, stamp, log.now))
        removed.append(item)
    return replace(found, finished=[], removed=removed, left=left)


def _shown(found: Tidying, stamp: Stamp | None) -> Sequence[TidyItem]:
    signed = set(stamp.subjects) if stamp else None
    return [each for each in found.finished if signed is None or decide.item_subject(found.brain_id, each) in signed]


def _remove(app: App, item: TidyItem) -> Hindrance | None:
    try:
        match item:
            case TidyItem(ItemKind.WORKTREE, folder, root=str(root)):
                app.tidier.remove_worktree(root, folder)
            case TidyItem(ItemKind.BRANCH, branch, commit=str(commit), root=str(root)):
                app.tidier.remove_branch(root, branch, commit)
            case TidyItem(ItemKind.REPLACED, ref, commit=str(commit), root=str(root)):
                app.tidier.remove_ref(root, ref, commit)
            case TidyItem(ItemKind.LOG, name):
                app.tidier.remove_log(name)
    except (Refusal, OSError) as error:
        return hindrance(WhyLeft.FAILED, [str(error)])
    return None
