"""An attempt's state, and when there is room for another."""

from collections.abc import Iterable
from enum import StrEnum

from remit.domain.attempts.events import Hold, Order, Role
from remit.domain.instants import HOUR, Instant
from remit.domain.missions.letters import Reason
from remit.domain.processes import Process
from remit.domain.refusals import Code
from remit.domain.runs.events import RunStatus
from remit.domain.runs.state import RunEnding
from remit.domain.values import Value
from remit.domain.wording import dollars

RECHECK_S = HOUR
"""A gate can be mended from outside the tree, so the sweep forgets a failed check after this long."""


class AttemptState(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    ENDED = "ended"


class Attempt(Value, frozen=True):
    attempt_id: str
    mission_id: str
    brain_id: str
    order: Order
    host: str
    queued_at: Instant
    state: AttemptState = AttemptState.QUEUED
    process: Process | None = None
    ended_at: Instant | None = None
    kept_worktree: str | None = None


def branch_of(mission_id: str) -> str:
    return f"remit/{mission_id}"


def reserved(attempts: Iterable[Attempt]) -> float:
    """An attempt that is under way may yet spend its whole cap."""
    return sum(
        (each.order.cap_usd for each in attempts if each.state is AttemptState.RUNNING and each.order.automatic), 0.0
    )


def over_ceiling(order: Order, committed_usd: float, ceiling_usd: float) -> Hold | None:
    """The whole cap must fit, since an agent reports its spend only when it exits."""
    if not order.automatic or round(committed_usd + order.cap_usd, 6) <= ceiling_usd:
        return None
    judging = order.role is Role.JUDGE
    who, instead = (f"The judge {order.runner}", "decide without it") if judging else (order.runner, "spawn it")
    return Hold(
        Code.CAP_REACHED,
        f"{who} may cost {dollars(order.cap_usd)}, more than is left of today's {dollars(ceiling_usd)}.",
        f"Wait for the next day (UTC), {instead}, or raise the ceiling with `remit runner limits`.",
    )


def reason_of(ending: RunEnding) -> Reason:
    by_status = {
        RunStatus.TIMEOUT: Reason.TIMEOUT,
        RunStatus.CANCELLED: Reason.CANCELLED,
        RunStatus.BUDGET: Reason.BUDGET,
    }
    return ending.reason or by_status.get(ending.status, Reason.AGENT_FAILED)
