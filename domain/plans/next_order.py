"""What comes next for a mission that is in a plan, or comes after another.

It follows from how things stand, and not from what last happened, so any sweep can go on after any crash.
"""

from collections.abc import Callable, Sequence

from msgspec.structs import replace

from remit.domain.attempts.events import Order, Role
from remit.domain.attempts.state import Attempt, Held, needs_work
from remit.domain.attempts.waits import Wait
from remit.domain.missions.letters import Phase
from remit.domain.missions.state import Mission
from remit.domain.plans.state import Plan
from remit.domain.refusals import Code
from remit.domain.values import Value


class TaskFacts(Value, frozen=True):
    attempts: Sequence[Attempt] = ()
    """All of the mission's, the oldest first."""
    held: Held | None = None
    plan: Plan | None = None
    predecessors: Wait | None = None
    """How they keep it from starting."""


def next_order(mission: Mission, facts: TaskFacts, planned: Callable[[], Order | Wait | None]) -> Order | Wait | None:
    """Give the order that is due, or say what the mission waits for. `planned` is what its plan's start allows."""
    if not needs_work(mission) or mission.is_merged:
        return None
    if facts.predecessors:
        return facts.predecessors
    worked = [each for each in facts.attempts if each.order.role.is_a_runners]
    if mission.branch and mission.phase is not Phase.JUDGING and not worked:  # Someone does it on a branch of theirs.
        return None
    if _needs_the_owner(facts):
        return None
    order = planned()
    built = (each.order for each in reversed(worked) if each.order.role is Role.BUILD and not each.order.resumes)
    last_build = next(built, None)
    if mission.withdrawn and (like := order if isinstance(order, Order) else last_build):
        # It pays no agent, so it needs no start. Else to stop a plan would keep finished work from the owner.
        return Order(Role.UPDATE, like.runner_id, like.runner, cap_usd=0.0, automatic=True)
    if last_build and not last_build.plan_id and not isinstance(order, Order):
        # The owner spawned it. That stands for as long as only its predecessors have interrupted it.
        return replace(last_build, automatic=True) if mission.owes_candidate or worked[-1].recalled else None
    return order


def _needs_the_owner(facts: TaskFacts) -> bool:
    """Whether the gate gave no verdict on a runner's work. Paying for that work again would mend nothing."""
    held, started_at = facts.held, facts.plan.started_at if facts.plan else None
    if held is None or held.hold.grounds or held.hold.code not in (Code.GATE_UNRUNNABLE, Code.GATE_INTERRUPTED):
        return False
    return started_at is None or started_at <= held.at
