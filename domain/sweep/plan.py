"""What a tick will do. A dry run prints these steps, and any other tick carries them out."""

from collections.abc import Mapping, Sequence

from msgspec import Struct, field

from remit.domain.attempts.events import Role
from remit.domain.attempts.plan import Abandon, AttemptStep, HoldBack
from remit.domain.home import HomeSettings
from remit.domain.instants import DAY, Instant, plus
from remit.domain.missions.letters import Phase
from remit.domain.missions.state import Mission
from remit.domain.presences.events import Presence
from remit.domain.reports.composer import CharterDecision, ReportFacts, compose
from remit.domain.reports.events import ReportFiled
from remit.domain.sessions.branches import TargetWork
from remit.domain.sweep.events import Bookmark, Rejected
from remit.domain.values import Value

SILENT_DAYS = 7
MAX_NOTICES_PER_TICK = 20

Circumstances = Mapping[str | None, str]
"""By brain, a digest of all that its refusals rest on. The key None is for the reports that wait for a brain."""


class Close(Value, frozen=True):
    """End a mission that has gone silent."""

    mission: Mission


class Observe(Value, frozen=True):
    """Record what is new on these missions' branches, and the commits that these agents made on the target."""

    mission_ids: Sequence[str]
    on_target: Sequence[TargetWork] = ()


class ReadSpool(Value, frozen=True):
    """File the reports in one stretch of the home's spool."""

    start: Bookmark
    reached: Bookmark
    filed: list[ReportFiled]
    rejected: tuple[Rejected, ...]


class Compose(Value, frozen=True):
    """Charter at most one report, refuse others, and record under which circumstances the refusals stand."""

    decisions: Sequence[CharterDecision]
    circumstances: Circumstances = field(default_factory=dict)
    mission_id: str | None = None
    """The charter's, once it is made."""


class PlanStartsAgain(Value, frozen=True):
    """Plan the starts anew: only now does a new charter have a mission, and a dead attempt a final cost."""


class Notify(Value, frozen=True):
    """Run the notification command for each of these missions, which have a candidate or a question."""

    mission_ids: Sequence[str]
    complaints: Sequence[str] = ()
    """How the command failed, once it has run."""


class QueueGates(Value, frozen=True):
    """Queue the gates of finished work that no hook has queued."""

    mission_ids: Sequence[str]


Step = AttemptStep | Observe | QueueGates | Close | ReadSpool | Compose | PlanStartsAgain | Notify


class Backlog(Value, frozen=True):
    """The reports that a tick must decide."""

    cases: Sequence[ReportFacts] = ()
    circumstances: Circumstances = field(default_factory=dict)
    recorded: Circumstances = field(default_factory=dict)
    """Those that the last tick recorded, for each of these brains in which a refusal stands."""


class SweepFacts(Struct):
    """What a tick has found. A part that could not be gathered stays empty, so that the others go on."""

    reap: Sequence[AttemptStep] = ()
    observed: Observe | None = None
    quiet: Sequence[Mission] = ()
    """The open missions whose last letter is before `silent_before`, and which have no attempt, as git shows them."""
    live: Sequence[Presence] = ()
    spool: Sequence[ReadSpool] = ()
    open_charters: Sequence[Mission] = ()
    backlog: Backlog = Backlog()
    starts: Sequence[AttemptStep] = ()
    ungated: Sequence[str] = ()
    """The missions that Remit is to gate by itself."""
    untold: Sequence[Mission] = ()
    """The waiting candidates of which the owner has not been told."""


def plan(home: HomeSettings, facts: SweepFacts, now: Instant) -> list[Step]:
    """List a tick's steps in order. Each reckons with those before it, and an idle tick has none."""
    if home.paused_at:
        return []
    charters = plan_charters(facts.backlog, charters_left_open(facts), now)
    steps: list[Step] = [*facts.reap, *map(Close, silent(facts)), *facts.spool, *charters]
    steps += (step for step in facts.starts if not (facts.reap and isinstance(step, HoldBack)))  # It may not hold then.
    if facts.reap or any(each.refusal is None for step in charters for each in step.decisions):
        steps.append(PlanStartsAgain())
    if facts.observed:  # Only now, since a step is dropped if its mission has changed since the plan.
        steps.append(facts.observed)
    if facts.ungated:
        steps.append(QueueGates(facts.ungated))
    if home.notification and facts.untold:
        steps.append(Notify([mission.mission_id for mission in facts.untold]))
    return steps


def plan_charters(backlog: Backlog, open_charters: int, now: Instant) -> list[Compose]:
    decisions = list(compose(backlog.cases, open_charters, now))
    changed = any(backlog.circumstances[key] != digest for key, digest in backlog.recorded.items())
    return [Compose(decisions, backlog.circumstances)] if decisions or changed else []


def charters_left_open(facts: SweepFacts) -> int:
    """Count the charters that stay open once the silent ones end, and those whose builder died with no candidate."""
    dead = (step.attempt for step in facts.reap if isinstance(step, Abandon))
    unbuilt = {attempt.mission_id for attempt in dead if attempt.order.role is Role.BUILD}
    ended = unbuilt | {mission.mission_id for mission in silent(facts)}
    return sum(each.phase is Phase.MERGE_WAIT or each.mission_id not in ended for each in facts.open_charters)


def silent(facts: SweepFacts) -> list[Mission]:
    """Pick the missions to give up. An agent that works on one's branch writes no letters, and has not left it."""
    attended = {(presence.brain_id, presence.branch) for presence in facts.live if presence.branch}
    return [mission for mission in facts.quiet if (mission.brain_id, mission.branch) not in attended]


def has_gone_quiet(mission: Mission, now: Instant) -> bool:
    """Whether a mission with no recent letter may be given up: it has no recent commit either, and is not merged.

    A task may wait for others, or for the owner, for as long as that takes.
    """
    is_kept = mission.is_merged or mission.may_be_merged or mission.is_linked
    return not is_kept and not silent_before(now) <= mission.active_at <= now


def silent_before(now: Instant) -> Instant:
    return plus(now, -SILENT_DAYS * DAY)
