"""How far an open attempt has got."""

from collections.abc import Iterable
from enum import StrEnum

from remit.domain.attempts.events import Role
from remit.domain.attempts.state import Attempt
from remit.domain.runs.events import RunStatus
from remit.domain.runs.state import Run


class Stage(StrEnum):
    QUEUED = "queued"
    ASKING = "asking"
    PREPARING = "preparing"
    """Nothing is spent yet: the gate is tried, and the worktree is set up."""
    WORKING = "working"
    CHECKING = "checking"
    DEAD = "dead"
    """Its worker is gone, and no sweep has ended it yet."""


def stage_of(attempt: Attempt, runs: Iterable[Run]) -> Stage:
    """`runs` are its mission's latest."""
    if not attempt.running:
        return Stage.ASKING if attempt.question else Stage.QUEUED
    if attempt.order.role is Role.GATE:
        return Stage.WORKING
    workspace = None if attempt.order.role is Role.JUDGE else attempt.attempt_id
    own = (run for run in runs if run.setting.workspace == workspace and run.started_at >= attempt.queued_at)
    if (run := next(own, None)) is None:
        return Stage.PREPARING
    has_peer_at_work = any(each.status is RunStatus.RUNNING for each in run.hand_offs)
    return Stage.WORKING if run.current_call or has_peer_at_work else Stage.CHECKING
