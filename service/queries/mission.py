"""One mission in full."""

from msgspec.structs import asdict

from remit.domain.attempts.events import Opinion
from remit.domain.attempts.state import Attempt
from remit.domain.callers import Caller
from remit.domain.instants import Instant
from remit.domain.landing.events import Receipt
from remit.domain.stamps import StampOrigin
from remit.projections.blocks import Blocks
from remit.projections.receipts import Receipts
from remit.service.app import App
from remit.service.brains.binding import sight_by_id
from remit.service.missions.lookup import find_mission
from remit.service.ports.log import At
from remit.service.queries.board import MissionView, mission_view
from remit.service.queries.runner_work import Wait, work_on


class StampedReceipt(Receipt, frozen=True, kw_only=True):
    origin: StampOrigin
    at: Instant


class Shown(MissionView, frozen=True, kw_only=True):
    """With its block's name, its receipt, and what runners have done on it."""

    block: str | None
    receipt: StampedReceipt | None
    attempts: list[Attempt]
    run_ids: list[str]
    cost_usd: float | None
    opinion: Opinion | None
    waits: Wait | None


def show(app: App, caller: Caller, typed: str, at: At = None) -> Shown:
    with app.log.read(at) as view:
        mission = find_mission(view, sight_by_id(app, view, caller), typed)
        block, found = view.of(Blocks).get(mission.block_id), view.of(Receipts).by_mission.get(mission.mission_id)
        return Shown(
            **asdict(mission_view(view, mission)),
            **asdict(work_on(app, view, mission)),
            block=block.name if block else None,
            receipt=StampedReceipt(**asdict(found.receipt), origin=found.origin, at=found.at) if found else None,
        )
