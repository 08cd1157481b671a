"""Asking git what has come of some missions since they were last looked at: merged by hand, or reverted."""

from collections.abc import Collection, Mapping
from contextlib import suppress

from remit.domain.brains.state import Brain
from remit.domain.instants import DAY, Instant, plus
from remit.domain.missions import reverts
from remit.domain.missions.observations import is_followed
from remit.domain.refusals import Refusal
from remit.domain.usage.outcomes import MissionFate, note_revert
from remit.projections.board import Board
from remit.projections.brains import Brains
from remit.projections.fates import Fates
from remit.service.app import App
from remit.service.missions.clones import BrainClones

MAX_COMPARED = 200
"""Of the latest landed missions, whose changes are compared with a revert that names none of their commits."""


def follow_fates(app: App, mission_ids: Collection[str]) -> None:
    """A repository that cannot be read, or a log that cannot be written, leaves what was last seen."""
    with app.log.read() as view:
        missions = sorted((view.of(Board)[name] for name in mission_ids), key=lambda each: each.opened_at)
        unlanded = [each for each in missions if is_followed(each) and not view.of(Fates)[each.mission_id].landed]
    if unlanded:
        from remit.service.missions.observation import BranchObserver

        observer = BranchObserver(app, thorough=False)
        with app.log.read() as view:
            observer.observe(view, unlanded)
        observer.record_if_free()
    for brain_id in dict.fromkeys(each.brain_id for each in missions):
        own = [each for each in missions if each.brain_id == brain_id]
        with app.log.read() as view:
            brain, fates = view.of(Brains)[brain_id], {each.mission_id: view.of(Fates)[each.mission_id] for each in own}
        with suppress(Refusal, OSError):
            _record(app, brain_id, fates, _reverts_of(app, brain, fates, plus(own[0].opened_at, -DAY)))


def _reverts_of(app: App, brain: Brain, fates: Mapping[str, MissionFate], since: Instant) -> dict[str, str | None]:
    """Find each mission's revert: one that names a commit of it or, after a squash or rebase, takes back its change."""
    clones, worked = BrainClones(app, brain), {name: fate for name, fate in fates.items() if fate.commits}
    if not (worked and clones.here and (tips := clones.tips(clones.primary))):
        return {}
    reader = clones.reader(clones.primary)
    found = reverts.standing(reader.reverts([tip for tip in (tips.local, tips.fetched) if tip], since))
    named = {name: next((each for each in found if each.undoes(fate.commits)), None) for name, fate in worked.items()}
    spans = {name: fate.span for name, fate in worked.items() if fate.landed and fate.span and not named[name]}
    if spans and (others := {(each.commit, each.parent): each for each in found if each not in named.values()}):
        latest = dict(list(spans.items())[-MAX_COMPARED:])
        ids = reader.change_ids([*others, *latest.values()])
        by_change = {ids[step]: revert for step, revert in others.items() if step in ids}
        named |= {name: by_change.get(ids.get(span, "")) for name, span in latest.items()}
    return {name: revert.commit if revert else None for name, revert in named.items()}


def _record(app: App, brain_id: str, fates: Mapping[str, MissionFate], reverted: Mapping[str, str | None]) -> None:
    if changed := {name: commit for name, commit in reverted.items() if commit != fates[name].reverted_by}:
        with app.log.transaction() as log:
            for name, commit in changed.items():
                log.append(*note_revert(name, brain_id, log.of(Fates)[name], commit, log.now))
