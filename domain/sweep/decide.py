"""What each step of a tick records. It is decided again under the lock, since another tick may have been quicker."""

from collections.abc import Iterable

from remit.domain.events import Event
from remit.domain.home import HomeSettings
from remit.domain.instants import Instant
from remit.domain.missions.letters import Draft, Phase, Reason
from remit.domain.missions.state import Mission
from remit.domain.reports.charter import SWEEP
from remit.domain.reports.events import ReportFiled
from remit.domain.sweep.events import Bookmark, Notified, Reconsidered, SpoolRead
from remit.domain.sweep.plan import SILENT_DAYS, Circumstances, Close, ReadSpool


def closing_letter(mission: Mission, step: Close, *, has_attempt: bool) -> Draft | None:
    """Draft the letter that gives a silent mission up, unless anything has happened to it since the plan."""
    if mission.letter_id != step.mission.letter_id or mission.is_merged or has_attempt:
        return None
    return Draft(Phase.FAILED, SWEEP, f"No letter or commit for {SILENT_DAYS} days.", reason=Reason.ABANDONED)


def read_spool(bookmark: Bookmark, step: ReadSpool, new: Iterable[ReportFiled], host: str, at: Instant) -> list[Event]:
    """File the new reports and move the bookmark past them, unless another tick has moved it."""
    return [*new, SpoolRead(host, step.reached, step.rejected, at=at)] if bookmark == step.start else []


def reconsider(recorded: Circumstances, present: Circumstances, host: str, at: Instant) -> list[Reconsidered]:
    """Record the circumstances that have changed, so that no later tick examines the standing refusals again."""
    return [Reconsidered(host, key, present[key], at=at) for key in recorded if present[key] != recorded[key]]


def notify(home: HomeSettings, untold: Iterable[Mission], at: Instant) -> list[Notified]:
    """Claim each notification. With no command set, they stay untold until there is one."""
    commits = {each.mission_id: each.candidate.commit if each.candidate else "" for each in untold}
    return [Notified(mission_id, commit, at=at) for mission_id, commit in commits.items() if home.notification]
