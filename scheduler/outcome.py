"""What a tick did, and how much of that its caller may be told."""

from collections.abc import Iterator
from contextlib import contextmanager

from msgspec import Struct, field

from remit.domain.attempts.events import Role
from remit.domain.attempts.plan import Abandon, Start
from remit.domain.brains.sight import CAUSE_WITHHELD, Sight
from remit.domain.refusals import Code, Refusal
from remit.domain.secrets import mask
from remit.domain.sweep import plan
from remit.domain.sweep.events import Rejected
from remit.domain.values import Value
from remit.projections.board import Board
from remit.projections.reports import Reports
from remit.service.app import App
from remit.service.reports.lookup import BrainDirectory


class Failure(Value, frozen=True):
    step: str
    code: Code
    message: str
    next_move: str


class Chartered(Value, frozen=True):
    mission_id: str | None
    """None in a dry run."""
    report_id: str


class Refused(Value, frozen=True):
    report_id: str
    code: Code


class Tick(Struct):
    """What a tick did, or in a dry run would do. It holds ids and codes, and none of a report's words."""

    dry_run: bool = False
    paused: bool = False
    fetched: list[str] = field(default_factory=list)
    """The brains whose upstream a fetch has moved, or in a dry run those that would be fetched."""
    imported: int = 0
    rejected: list[Rejected] = field(default_factory=list)
    """Lines of the home's spool."""
    observed: list[str] = field(default_factory=list)
    """Missions of which git showed something new."""
    closed: list[str] = field(default_factory=list)
    """Missions that went silent, or whose attempt died."""
    charters: list[Chartered] = field(default_factory=list)
    refusals: list[Refused] = field(default_factory=list)
    """Only those that are new."""
    started: list[str] = field(default_factory=list)
    deferred: list[str] = field(default_factory=list)
    """Missions whose runner an agent's sweep left to the owner's next."""
    gating: list[str] = field(default_factory=list)
    """Missions whose gate was queued or started."""
    updating: list[str] = field(default_factory=list)
    """Missions that are being brought up to date with their predecessors, which pays no agent."""
    notified: list[str] = field(default_factory=list)
    complaints: list[str] = field(default_factory=list)
    """From the notification command."""
    failures: list[Failure] = field(default_factory=list)

    @property
    def idle(self) -> bool:
        return self == Tick(self.dry_run, self.paused)

    def note(self, step: plan.Step) -> None:
        """Add a step to the answer: as it was planned in a dry run, and otherwise as it was carried out."""
        match step:
            case Abandon(attempt, spares_mission=False) if attempt.order.role is not Role.GATE:
                self.closed.append(attempt.mission_id)
            case plan.Observe():
                self.observed += step.mission_ids
            case plan.Close():
                self.closed.append(step.mission.mission_id)
            case plan.ReadSpool():
                self.imported += len(step.filed)
                self.rejected += step.rejected
            case plan.Compose():
                decided = [(each.case.report.report_id, each.refusal) for each in step.decisions]
                self.charters += (Chartered(step.mission_id, report_id) for report_id, code in decided if not code)
                self.refusals += (Refused(report_id, code) for report_id, code in decided if code)
            case Start():
                unpaid = {Role.GATE: self.gating, Role.UPDATE: self.updating}
                unpaid.get(step.order.role, self.started).append(step.mission.mission_id)
            case plan.QueueGates():
                self.gating += (each for each in step.mission_ids if each not in self.gating)
            case plan.Notify():
                self.notified += step.mission_ids
                self.complaints += step.complaints

    def note_failure(self, step: str, error: Exception) -> None:
        if not isinstance(error, Refusal):
            cause = str(error) if isinstance(error, OSError) else f"{type(error).__name__}: {error}"
            error = Refusal(Code.SYSTEM_ERROR, mask(cause), "Mend that; the next tick tries again.")
        if (failure := Failure(step, error.code, error.message, error.next_move)) not in self.failures:
            self.failures.append(failure)

    @contextmanager
    def try_step(self, step: str) -> Iterator[None]:
        """Note a failure inside the block, and go on after it."""
        try:
            yield
        except Exception as error:
            self.note_failure(step, error)


def withhold(app: App, done: Tick, seen: Sight) -> None:
    """Leave out what the caller may not see. A message may quote any brain, so only its place and code remain."""
    with app.log.read() as view:
        directory, reports, board = BrainDirectory(app, view), view.of(Reports), view.of(Board)

        def shows(report_id: str) -> bool:
            report = reports.rows.get(report_id)
            return report is not None and directory.shows(seen, report)

        done.charters = [each for each in done.charters if shows(each.report_id)]
        done.refusals = [each for each in done.refusals if shows(each.report_id)]
        begun = (done.started, done.deferred, done.gating, done.updating)
        for missions in (done.observed, done.closed, *begun, done.notified):
            missions[:] = [name for name in missions if seen.sees(board[name].brain_id) and seen.shows(name)]
    done.rejected = [Rejected(each.line, CAUSE_WITHHELD) for each in done.rejected]
    done.complaints = [CAUSE_WITHHELD for _ in done.complaints]
    done.failures = [Failure(each.step, each.code, CAUSE_WITHHELD, "Ask the owner.") for each in done.failures]
