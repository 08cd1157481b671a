"""One tick of the sweep: its steps, in order, none of which can stop another."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from msgspec import Struct, field

from remit.domain.attempts.plan import AttemptStep, abandoned, started
from remit.domain.brains.sight import OWNERS_SIGHT, Sight
from remit.domain.callers import Caller
from remit.domain.refusals import Code, Refusal
from remit.domain.reports.events import ReportFiled
from remit.domain.secrets import mask
from remit.domain.sweep.events import Rejected
from remit.domain.values import Value
from remit.projections.board import Board
from remit.projections.reports import Reports
from remit.service.app import App
from remit.service.attempts import tick as attempts
from remit.service.brains.binding import sight
from remit.service.home import is_paused
from remit.service.ports.log import View
from remit.service.reports import importing
from remit.service.reports.brain_directory import BrainDirectory
from remit.service.sweep import closing, notifying
from remit.service.sweep.composing import Chartered, Composition, Refused

GRACE_S = 1.0
"""Long enough to hear of a notification command that cannot start."""
PATIENCE_S = 60.0


class Options(Value, frozen=True):
    rebuild: bool = False
    wait: bool = False
    dry_run: bool = False


PLAIN = Options()


class Failure(Value, frozen=True):
    step: str
    code: Code
    message: str
    next_move: str


class Tick(Struct):
    """What a tick did, or in a dry run would do. It holds ids and codes, and none of a report's words."""

    dry_run: bool = False
    paused: bool = False
    imported: int = 0
    rejected: list[Rejected] = field(default_factory=list)
    """Lines of the home's spool."""
    closed: list[str] = field(default_factory=list)
    """Missions that went silent, or whose attempt died."""
    charters: list[Chartered] = field(default_factory=list)
    refusals: list[Refused] = field(default_factory=list)
    """Only those that are new."""
    started: list[str] = field(default_factory=list)
    notified: list[str] = field(default_factory=list)
    complaints: list[str] = field(default_factory=list)
    """From the notification command."""
    failures: list[Failure] = field(default_factory=list)

    @property
    def idle(self) -> bool:
        return self == Tick(self.dry_run, self.paused)


def tick(app: App, options: Options = PLAIN, caller: Caller | None = None) -> Tick:
    """It sweeps every brain, wherever it is run. An agent is told only of those that it may see."""
    done = Tick(options.dry_run)
    if not options.dry_run:
        with _step(done, "catch up"):
            app.log.catch_up(from_zero=options.rebuild)
    with app.log.read() as view:  # If this cannot be read, no step may take it that Remit is not paused.
        done.paused = is_paused(view)
        seen = sight(app, view, caller) if caller and caller.marker else OWNERS_SIGHT
    if options.dry_run and not done.paused:
        _rehearse(app, done)
    elif not done.paused:
        _perform(app, done, options)
    if seen.isolated:
        _withhold(app, done, seen)
    return done


def _perform(app: App, done: Tick, options: Options) -> None:
    with _step(done, "reap"):
        done.closed += abandoned(_carry_out(app, attempts.plan_reap))
    with _step(done, "close"):
        done.closed += [mission.mission_id for mission in closing.close_silent(app)]
    with _step(done, "read the spool"):
        followed = importing.follow(app)
        done.imported, done.rejected = followed.imported, list(followed.rejected)
    _compose(app, done, Composition.perform)
    with _step(done, "start runners"):
        done.started += started(_carry_out(app, attempts.plan_start))
    _notify(app, done, PATIENCE_S if options.wait else GRACE_S)
    if options.wait:
        with _step(done, "wait"):
            attempts.wait(app)
        _notify(app, done, PATIENCE_S)


def _rehearse(app: App, done: Tick) -> None:
    unfiled: list[ReportFiled] = []
    with _step(done, "reap"), app.log.read() as view:
        done.closed += abandoned(attempts.plan_reap(app, view))
    with _step(done, "close"), app.log.read() as view:
        done.closed += [mission.mission_id for mission in closing.silent(app, view)]
    with _step(done, "read the spool"):
        unfiled, done.rejected = importing.preview(app)
        done.imported = len(unfiled)
    _compose(app, done, lambda composition: composition.rehearse(unfiled))
    with _step(done, "start runners"), app.log.read() as view:
        done.started += started(attempts.plan_start(app, view))
    with _step(done, "notify"), app.log.read() as view:
        done.notified = [notice.mission_id for notice in notifying.due(view)]


def _compose(app: App, done: Tick, run: Callable[[Composition], None]) -> None:
    composition = Composition(app)
    with _step(done, "compose"):
        run(composition)
    done.charters, done.refusals = composition.charters, composition.refusals
    done.failures += dict.fromkeys(_failure("compose", refusal) for refusal in composition.failed.values())


def _carry_out(app: App, plan: Callable[[App, View], list[AttemptStep]]) -> list[AttemptStep]:
    with app.log.read() as view:
        steps = plan(app, view)
    return [step for step in steps if attempts.carry_out(app, step)]


def _notify(app: App, done: Tick, patience_s: float) -> None:
    with _step(done, "notify"):
        told = notifying.notify(app, patience_s)
        done.notified += told.mission_ids
        done.complaints += map(mask, told.complaints)


@contextmanager
def _step(done: Tick, name: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        done.failures.append(_failure(name, error))


def _failure(step: str, error: Exception) -> Failure:
    if isinstance(error, Refusal):
        return Failure(step, error.code, error.message, error.next_move)
    cause = str(error) if isinstance(error, OSError) else f"{type(error).__name__}: {error}"
    return Failure(step, Code.SYSTEM_ERROR, mask(cause), "Mend that; the next tick tries again.")


def _withhold(app: App, done: Tick, seen: Sight) -> None:
    """A message or a rejected line may quote any brain, so only its place and code remain."""
    with app.log.read() as view:
        atlas, reports, board = BrainDirectory(app, view), view.of(Reports), view.of(Board)

        def shows(report_id: str) -> bool:
            report = reports.rows.get(report_id)
            return report is not None and atlas.shows(seen, report)

        done.charters = [each for each in done.charters if shows(each.report_id)]
        done.refusals = [each for each in done.refusals if shows(each.report_id)]
        for missions in (done.closed, done.started, done.notified):
            missions[:] = [mission_id for mission_id in missions if seen.sees(board[mission_id].brain_id)]
    withheld = "The cause is withheld, since a brain is isolated."
    done.rejected = [Rejected(each.line, withheld) for each in done.rejected]
    done.complaints = [withheld for _ in done.complaints]
    done.failures = [Failure(each.step, each.code, withheld, "Ask the owner to sweep.") for each in done.failures]
