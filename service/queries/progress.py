"""How far a mission's runner has come, as `spawn`, `cancel` and `retry` answer."""

from remit.domain.attempts.events import Opinion
from remit.domain.missions.letters import Candidate, Phase, Reason
from remit.domain.values import Value
from remit.projections.attempts import Attempts
from remit.projections.board import Board
from remit.service.app import App
from remit.service.missions.lookup import letters_of
from remit.service.queries.runner_work import Wait, work_on


class Progress(Value, frozen=True):
    """Where a mission stands with its runners."""

    mission_id: str
    attempt_id: str | None
    runner: str | None
    state: str | None
    """Of its last attempt to build."""
    phase: Phase
    reason: Reason | None
    note: str | None
    branch: str | None
    candidate: Candidate | None
    opinion: Opinion | None
    cost_usd: float | None
    run_ids: list[str]
    waits: Wait | None
    retry_of: str | None


def progress(app: App, mission_id: str) -> Progress:
    with app.log.read() as view:
        mission, attempt = view.of(Board)[mission_id], view.of(Attempts).builder(mission_id)
        work, note = work_on(app, view, mission), letters_of(view, mission_id)[-1].note
    return Progress(
        mission_id=mission_id,
        attempt_id=attempt.attempt_id if attempt else None,
        runner=attempt.order.runner if attempt else None,
        state=attempt.state if attempt else None,
        phase=mission.phase,
        reason=mission.reason,
        note=note,
        branch=mission.branch,
        candidate=mission.candidate,
        opinion=work.opinion,
        cost_usd=work.cost_usd,
        run_ids=work.run_ids,
        waits=work.waits,
        retry_of=mission.retry_of,
    )
