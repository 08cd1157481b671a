"""The landing queue: what is on its way, what was refused, and what has just landed."""

from collections.abc import Collection
from enum import StrEnum

from remit.domain.instants import MINUTE, Instant, plus
from remit.domain.landing.events import LandingRefused, Receipt
from remit.domain.landing.presses import Press, is_left_unpushed, refusal_subject
from remit.domain.missions.state import Mission
from remit.domain.values import Value
from remit.projections.board import Board, BoardGroup
from remit.projections.landing_queue import LandingQueue
from remit.projections.receipts import Receipts
from remit.service.app import App
from remit.service.ports.log import View
from remit.service.presences import is_dead

LANDED_SHOWN_S = 15 * MINUTE
MAX_LANDED_SHOWN = 30


class Step(StrEnum):
    QUEUED = "queued"
    GATING = "gating"
    """A gate is running on a tree that holds it."""
    LANDING = "landing"
    """It is stamped, and the target is being moved."""
    PUSHING = "pushing"
    """It has landed, and the target is being pushed."""
    INTERRUPTED = "interrupted"
    """Its Hall has died. The next one settles it."""
    REFUSED = "refused"
    LANDED = "landed"
    STAMPED = "stamped"
    """It has its receipt, and no branch was moved for it."""


class QueueItem(Value, frozen=True):
    """What has become of the owner's last press for one mission."""

    mission_id: str
    brain_id: str
    title: str
    commit: str
    step: Step
    since: Instant
    command: str | None = None
    """The gate that is running."""
    gated_together: int = 0
    """How many candidates that run covers."""
    refusal: LandingRefused | None = None
    receipt: Receipt | None = None
    pushed_to: str | None = None
    unpushed: bool = False
    """It has landed, and the refusal is its push's."""

    @property
    def is_under_way(self) -> bool:
        return self.step in (Step.QUEUED, Step.GATING, Step.LANDING, Step.PUSHING)

    @property
    def refusal_subject(self) -> str | None:
        return refusal_subject(self.refusal) if self.refusal else None


def queue_of(app: App, view: View, brain_ids: Collection[str]) -> list[QueueItem]:
    """List what is under way, then the refusals that stand, then the latest receipts."""
    board, since = view.of(Board), plus(view.now, -LANDED_SHOWN_S)
    pressed = _pressed(app, view, view.of(LandingQueue).presses.range())
    pressed.sort(key=lambda each: board[each.mission_id].updated_at)  # A batch lands the longest waiting first.
    items = {each.mission_id: each for each in pressed if each.brain_id in brain_ids}
    for mission in board.in_group(brain_ids, BoardGroup.LANDED, MAX_LANDED_SHOWN):
        if mission.updated_at > since and (done := view.of(Receipts).by_mission.get(mission.mission_id)):
            step = Step.LANDED if done.receipt.way.moves_target or done.receipt.landed_with else Step.STAMPED
            to = view.of(LandingQueue).pushed_to.get(mission.mission_id)
            item = QueueItem(*_names(mission), done.receipt.commit, step, done.at, receipt=done.receipt, pushed_to=to)
            items.setdefault(mission.mission_id, item)
    return sorted(items.values(), key=_place)


def press_for(app: App, view: View, mission_id: str) -> QueueItem | None:
    """Give a mission's press if it is under way, or its refusal stands."""
    presses = view.of(LandingQueue).presses
    found = _pressed(app, view, presses.range()) if presses.get(mission_id) else []
    return next((each for each in found if each.mission_id == mission_id), None)


def _pressed(app: App, view: View, presses: list[Press]) -> list[QueueItem]:
    gates = {name: gate for each in presses if (gate := each.gate) for name in (*gate.together, gate.mission_id)}
    board, items = view.of(Board), []
    for press in presses:
        if refused := press.refused:
            mission = board[refused.mission_id]
            facts = (*_names(mission), refused.commit, Step.REFUSED, refused.at)
            items.append(QueueItem(*facts, refusal=refused, unpushed=is_left_unpushed(mission, press)))
        elif queued := press.queued:
            pressed = (*_names(board[queued.mission_id]), queued.commit)
            if is_dead(app, view, queued.process):
                items.append(QueueItem(*pressed, Step.INTERRUPTED, queued.at))
            elif stamped := view.of(Receipts).landing(queued.mission_id).unfinished:
                items.append(QueueItem(*pressed, Step.LANDING, stamped.at))
            elif (done := view.of(Receipts).landing(queued.mission_id).imported) and done.stamp == queued.stamp:
                items.append(QueueItem(*pressed, Step.PUSHING, done.at))
            elif gate := gates.get(queued.mission_id):
                items.append(QueueItem(*pressed, Step.GATING, gate.at, gate.command, len(gate.together) + 1))
            else:
                items.append(QueueItem(*pressed, Step.QUEUED, queued.at))
    return items


def _place(item: QueueItem) -> tuple[bool, bool, Instant, int]:
    """The receipts of a batch share one moment, and are listed in the order of their commits."""
    batch = item.receipt.together if item.receipt else ()
    return item.receipt is not None, item.refusal is not None, item.since, batch.index(item.mission_id) if batch else 0


def _names(mission: Mission) -> tuple[str, str, str]:
    return mission.mission_id, mission.brain_id, mission.title
