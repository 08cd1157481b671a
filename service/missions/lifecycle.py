"""The one door through which a letter enters the log. Each function runs inside its caller's transaction."""

from msgspec.structs import replace

from remit.domain.missions import decide as rules
from remit.domain.missions.events import MissionArchived, MissionOpened, Opener
from remit.domain.missions.letters import Draft, Phase, Reason
from remit.domain.missions.state import Mission
from remit.domain.refusals import Code, Refusal
from remit.domain.stamps import Stamp
from remit.projections.board import Board
from remit.service.app import App
from remit.service.ports.log import Transaction


def start_mission(
    app: App,
    log: Transaction,
    brain_id: str,
    origin: Opener,
    draft: Draft,
    *,
    mission_id: str | None = None,
    given_id: str | None = None,
    block_declared: bool = False,
    report_id: str | None = None,
    retry_of: str | None = None,
) -> Mission:
    """Open a mission with its first letter. A draft names a branch only if it is not the target."""
    mission_id = mission_id or app.new_id("msn")
    letter = rules.first_letter(mission_id, draft, log.now, given_id)
    _claim_branch(app, log, brain_id, mission_id, draft)
    log.append(MissionOpened(mission_id, brain_id, origin, letter, block_declared, report_id, retry_of, at=log.now))
    return _settled(app, log, mission_id)


def append_letter(
    app: App,
    log: Transaction,
    mission_id: str,
    draft: Draft,
    *,
    stamp: Stamp | None = None,
    given_id: str | None = None,
    block_declared: bool = False,
) -> Mission:
    """Append a letter to the mission's head."""
    mission = log.of(Board)[mission_id]
    posted = rules.post(mission, draft, log.now, stamp=stamp, given_id=given_id)
    _claim_branch(app, log, mission.brain_id, mission_id, draft)
    log.append(replace(posted, block_declared=block_declared))
    return _settled(app, log, mission_id)


def archive_mission(app: App, log: Transaction, mission_id: str, by: str | None, note: str = "Archived.") -> Mission:
    """Archive a mission, ending it first if it is open. A waiting one is refused, as any way out of it is."""
    mission = log.of(Board)[mission_id]
    if not mission.phase.final:
        append_letter(app, log, mission_id, Draft(Phase.FAILED, by, note, reason=Reason.CANCELLED))
    if not mission.archived:
        log.append(MissionArchived(mission_id, mission.brain_id, by, at=log.now))
    return log.of(Board)[mission_id]


def _claim_branch(app: App, log: Transaction, brain_id: str, mission_id: str, draft: Draft) -> None:
    """A branch has one open mission. One that a hook opened only holds the place for a declared one."""
    holder = log.of(Board).on_branch(brain_id, draft.branch)
    if holder is None or holder.mission_id == mission_id:
        return
    if holder.origin is Opener.HOOK and holder.phase is not Phase.MERGE_WAIT:
        archive_mission(app, log, holder.mission_id, draft.author, f"Continued as {mission_id}.")
        return
    raise Refusal(
        Code.BRANCH_TAKEN,
        f"The branch {draft.branch} already has an open mission.",
        f"Go on with {holder.mission_id}, or work on another branch.",
        mission_id=holder.mission_id,
    )


def _settled(app: App, log: Transaction, mission_id: str) -> Mission:
    mission = log.of(Board)[mission_id]
    if mission.phase.final:
        from remit.service.missions.mission_end import (
            record_end,  # A hook opens missions, and cannot afford the import.
        )

        record_end(app, log, mission)
    return mission
