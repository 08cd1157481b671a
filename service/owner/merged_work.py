"""The owner's stamp on work that reached the target some other way. No gate runs, and no branch moves."""

from collections.abc import Sequence
from contextlib import suppress

from remit.domain.landing import decide, merged_work
from remit.domain.missions.state import Mission
from remit.domain.refusals import Refusal
from remit.domain.stamps import Stamp
from remit.projections.blocks import Blocks
from remit.projections.board import Board
from remit.projections.receipts import Receipts
from remit.service.app import App
from remit.service.missions.clones import BrainClones
from remit.service.missions.lifecycle import append_events
from remit.service.missions.lookup import candidates_of, mission_in_subject
from remit.service.missions.observation import BranchObserver
from remit.service.owner.passkeys import require_current


def close_all(app: App, subjects: Sequence[str], stamp: Stamp) -> list[tuple[Mission, Refusal]]:
    """Close the merged missions that git still shows as the page did. Give the others, each with the cause."""
    observer, refused = BranchObserver(app), []
    with app.log.read() as view:
        shown = observer.observe(view, [mission_in_subject(view, subject) for subject in subjects])
        clones = [observer.clones(view, each.brain_id) for each in shown]
    with app.log.transaction() as log:
        require_current(log, stamp)
        observer.record(log)
    for subject, mission, its_clones in zip(subjects, shown, clones, strict=True):
        try:
            if unreadable := observer.unreadable.get(mission.mission_id):
                raise unreadable
            _close(app, its_clones, mission, subject, stamp)
        except Refusal as refusal:
            refused.append((mission, refusal))
    return refused


def _close(app: App, clones: BrainClones, seen: Mission, subject: str, stamp: Stamp) -> None:
    name, tree = seen.mission_id, ""
    if seen.work and seen.work.commit and (place := clones.clone_of(seen)):
        with suppress(Refusal):  # A squashed commit may have been pruned.
            tree = app.repositories.tree(place[1].root, seen.work.commit)
    target = clones.target if clones.here else clones.brain.settings.target
    with app.log.transaction() as log:
        require_current(log, stamp)
        landing = log.of(Receipts).landing(name)
        if not decide.earlier_receipt(landing, subject, merge=False):
            merged_work.require_settled(landing)
            mission, blocks = log.of(Board)[name], log.of(Blocks).of_brain(seen.brain_id)
            events = merged_work.close(mission, subject, candidates_of(log, name), blocks, target, tree, stamp, log.now)
            append_events(log, name, *events)
