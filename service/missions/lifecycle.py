"""Appending a mission's events. Each function runs inside its caller's transaction."""

from collections.abc import Sequence

from msgspec.structs import replace

from remit.domain.events import Event
from remit.domain.missions import decide
from remit.domain.missions.events import LetterPosted, MissionOpened, Opener
from remit.domain.missions.letters import Draft
from remit.domain.missions.state import Mission
from remit.domain.missions.titles import TitleSource
from remit.projections.board import Board
from remit.service.app import App
from remit.service.ports.log import Transaction


def append_events(log: Transaction, mission_id: str, *events: Event) -> Mission:
    """Append what a decider returned, and give the mission as it then stands.

    Every letter enters the log here, so that each claims its branch, and each final one ends its mission.
    """
    for event in events:
        if not isinstance(event, MissionOpened | LetterPosted):
            log.append(event)
            continue
        if holder := log.of(Board).on_branch(event.brain_id, event.letter.branch):
            append_events(log, holder.mission_id, *decide.claim_branch(holder, event))
        log.append(event)
        if isinstance(event, LetterPosted) and (event.letter.candidate or event.stamp):
            _follow_dependants(log, event)
        if event.letter.phase.final:
            _record_end(log, log.of(Board)[event.mission_id])
    return log.of(Board)[mission_id]


def start_mission(
    app: App,
    log: Transaction,
    brain_id: str,
    origin: Opener,
    draft: Draft,
    *,
    mission_id: str | None = None,
    block_declared: bool = False,
    report_id: str | None = None,
    retry_of: str | None = None,
    title_source: TitleSource | None = None,
    head: str | None = None,
    clone_id: str | None = None,
    takes_edits_of: Sequence[str] = (),
) -> Mission:
    """Open a mission with its first letter. A draft names a branch only if it is not the target."""
    opened = decide.open_mission(mission_id or app.new_id("msn"), brain_id, origin, draft, log.now)
    opened = replace(opened, block_declared=block_declared, report_id=report_id, retry_of=retry_of)
    title_source = log.of(Board)[retry_of].title_source if retry_of else title_source  # It has the same words.
    opened = replace(opened, title_source=title_source, head=head, clone_id=clone_id)
    return append_events(log, opened.mission_id, replace(opened, takes_edits_of=tuple(takes_edits_of)))


def append_letter(log: Transaction, mission_id: str, draft: Draft) -> Mission:
    """Add a letter after the mission's last one."""
    return append_events(log, mission_id, decide.post(log.of(Board)[mission_id], draft, log.now))


def _follow_dependants(log: Transaction, posted: LetterPosted) -> None:
    if log.of(Board).has_linked:
        from remit.service.missions.dependants import follow_letter  # Most homes have no such missions.

        follow_letter(log, posted)


def _record_end(log: Transaction, mission: Mission) -> None:
    # A hook opens missions, and cannot afford these imports.
    from remit.domain.delegation.decide import withdraw_unstarted
    from remit.projections.delegations import Delegations
    from remit.service.memory.distillates import distil

    if mission.delegation_id:
        log.append(*withdraw_unstarted(log.of(Delegations).rows[mission.delegation_id], log.now))
    distil(log, mission)
