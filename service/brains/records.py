"""Finding which of a brain's records were made in some of its clones."""

from bisect import bisect_right
from collections.abc import Collection, Sequence

from msgspec.structs import replace

from remit.domain import splits
from remit.domain.brains.events import BrainRegistered, Clone, CloneJoined
from remit.domain.brains.sight import Sight
from remit.domain.brains.state import Brain
from remit.domain.delegation.events import Delegated
from remit.domain.instants import Instant, elapsed
from remit.domain.memory.events import ClaimAuthored
from remit.domain.memory.state import MEDULLA, Claim
from remit.domain.missions.events import LetterPosted, MissionOpened
from remit.domain.missions.letters import Phase
from remit.domain.missions.state import Mission
from remit.domain.notes import ClaimState
from remit.domain.presences.events import DEFAULT_TTL_S, Beat
from remit.domain.presences.state import presence_id
from remit.domain.reports.events import ReportFiled
from remit.domain.reports.state import ReportState, queue_of
from remit.domain.splits import Records, Untraced
from remit.projections.board import Board, BoardGroup
from remit.projections.brains import Brains
from remit.projections.claims import Claims
from remit.projections.delegations import DelegationRow, Delegations
from remit.projections.reports import Reports
from remit.service.app import App
from remit.service.ports.log import View


def all_records(view: View, brain: Brain) -> Records:
    delegation_ids = [row.delegation_id for row in view.of(Delegations).latest(brain.brain_id)]
    claim_ids = [claim.claim_id for claim in view.of(Claims).descending(brain.brain_id)]
    return Records(_reports(view, brain), _missions(view, brain), delegation_ids, claim_ids)


def of_closed_halves(view: View, seen: Sight, *, for_agent: bool) -> set[str]:
    """The ids of records that a brain in sight holds or once held, and that may be those of a relative out of sight.

    A person still sees the claims that nothing places, since only a person can say whose they are.
    """
    present = view.present
    brains, claims = present.of(Brains), present.of(Claims)
    ids = {
        copy.claim_id
        for copy in claims.descending(MEDULLA)
        if not all(seen.open_to(claims[origin.claim_id].brain_id) for origin in copy.origins)
    }
    for brain in brains.all():
        is_open = seen.open_to(brain.brain_id)
        if all(seen.open_to(each.brain_id) == is_open for each in brains.relatives(brain) if each.clones):
            continue
        if is_open and for_agent:
            ids.update(each.claim_id for each in claims.descending(brain.brain_id) if each.state is ClaimState.UNPLACED)
        elif not is_open and view is not present:
            held = all_records(present, brain)
            ids.update(held.delegation_ids, held.claim_ids)
            ids.update((each.mission_id for each in held.missions), (each.report_id for each in held.reports))
    return ids


def made_in(app: App, view: View, brain: Brain, clones: Sequence[Clone]) -> tuple[Records, Untraced]:
    """The records that bear any trace of these clones, and the claims and open reports that bear none of any clone.

    Work that has landed stays where it landed.
    """
    traces = _Traces(app, view, brain, clones)
    filings = [(report, traces.filing(report)) for report in _reports(view, brain) if not report.fixed_at]
    reports = [report for report, filed in filings if splits.is_about(filed, brain, clones)]
    unplaced = [
        report
        for report, filed in filings
        if report.brain_id == brain.brain_id
        and (queue_of(report) or report.in_flight)
        and not splits.is_about(filed, brain, brain.clones)
    ]
    rows = view.of(Delegations).latest(brain.brain_id)
    ids = {report.report_id for report in reports} | {row.delegation_id for row in rows if traces.in_delegation(row)}
    missions = [
        mission
        for mission in _missions(view, brain)
        if mission.phase is not Phase.LANDED
        and (not ids.isdisjoint((mission.report_id, mission.delegation_id)) or traces.in_mission(mission))
    ]
    ids.update(mission.mission_id for mission in missions)
    delegation_ids = [row.delegation_id for row in rows if not ids.isdisjoint((row.delegation_id, row.mission_id))]
    ids.update(delegation_ids)
    claims = [(each, traces.in_claim(each, ids)) for each in view.of(Claims).descending(brain.brain_id)]
    claim_ids = [claim.claim_id for claim, leaves in claims if leaves]
    untraced = [claim for claim, leaves in claims if leaves is None]
    return Records(reports, missions, delegation_ids, claim_ids), Untraced(unplaced, untraced)


class _Traces:
    """Says whether a record was made in the `leaving` clones. Format 1 does not name the clone, but often shows it."""

    def __init__(self, app: App, view: View, brain: Brain, leaving: Sequence[Clone]) -> None:
        self._app, self._view, self._brain, self._leaving = app, view, brain, leaving
        self._here = app.places.clones_here(brain.clones)
        self._staying = [clone for clone in self._here if clone not in leaving]
        self._clone_ids: Collection[str | None] = {clone.clone_id for clone in leaving}
        self._beats: dict[str, list[Beat]] = {}
        joinings = (each for each in view.events(brain.family) if isinstance(each, BrainRegistered | CloneJoined))
        self._first_used = next((each.at for each in joinings if each.clone.clone_id in self._clone_ids), "")

    def filing(self, report: ReportState) -> ReportFiled:
        filed = self._view.event(report.position)
        assert isinstance(filed, ReportFiled)
        if filed.clone_id or not filed.filed_from:
            return filed
        return replace(filed, clone_id=self._clone_of(filed.report.agent, filed.at))

    def in_delegation(self, row: DelegationRow) -> bool:
        event = self._view.event(row.position)
        assert isinstance(event, Delegated)
        git_dir = event.baseline.git_dir
        return any(clone.common_dir in (git_dir, git_dir.rpartition("/worktrees/")[0]) for clone in self._leaving)

    def in_mission(self, mission: Mission) -> bool:
        opened, *later = self._view.events(mission.mission_id)
        assert isinstance(opened, MissionOpened)
        letters = (opened.letter, *(event.letter for event in later if isinstance(event, LetterPosted)))
        places = {(each.candidate.host, each.candidate.common_dir) for each in letters if each.candidate}
        clone_id = opened.clone_id or self._clone_of(mission.opened_by, mission.opened_at)
        if clone_id in self._clone_ids or any((each.host, each.common_dir) in places for each in self._leaving):
            return True
        if places or clone_id or not mission.branch:
            return False
        branch, commit = f"refs/heads/{mission.branch}", self._app.repositories.commit
        return any(commit(each.common_dir, branch) for each in self._leaving) and not any(
            commit(each.common_dir, branch) for each in self._staying
        )

    def in_claim(self, claim: Claim, sources: Collection[str | None]) -> bool | None:
        """`sources` are the missions and delegations that leave. None if nothing tells, or it merges both halves."""
        if claim.children:
            parts = (self._view.of(Claims)[name] for name in claim.children)
            places = {self.in_claim(part, sources) for part in parts if part.shelf != MEDULLA}
            return places.pop() if len(places) == 1 else None
        if claim.source in sources:
            return True
        first = self._view.events(claim.claim_id)[0]
        if isinstance(first, ClaimAuthored) and (clone_id := first.clone_id or self._clone_of(first.author, first.at)):
            return clone_id in self._clone_ids
        if claim.created_at < self._first_used:
            return False
        there, here = self._pins_in(claim, self._leaving), self._pins_in(claim, self._staying)
        return there > here if there != here or claim.source else None

    def _clone_of(self, agent: str | None, at: Instant) -> str | None:
        """Find the clone in which a named agent ran a command, by the beat that came just before it."""
        if agent is None:
            return None
        if agent not in self._beats:
            events = self._view.events(presence_id(self._brain.brain_id, agent))
            self._beats[agent] = [event for event in events if isinstance(event, Beat)]
        beats = self._beats[agent]
        count = bisect_right(beats, at, key=lambda beat: beat.at)
        if not count or elapsed(beats[count - 1].at, at) > DEFAULT_TTL_S:
            return None
        presence = beats[count - 1].presence
        checkout = self._app.places.locate(presence.worktree)
        place = checkout and (presence.host, checkout.common_dir)
        return next((each.clone_id for each in self._here if (each.host, each.common_dir) == place), None)

    def _pins_in(self, claim: Claim, clones: Sequence[Clone]) -> tuple[int, int]:
        """Count the cited files that are unchanged in these clones, and then those that are there at all."""
        found = [({self._app.places.digest(each.root, pin.path) for each in clones}, pin) for pin in claim.evidence]
        return sum(pin.digest in digests for digests, pin in found), sum(any(digests) for digests, _ in found)


def _missions(view: View, brain: Brain) -> list[Mission]:
    return [mission for group in BoardGroup for mission in view.of(Board).in_group([brain.brain_id], group)]


def _reports(view: View, brain: Brain) -> list[ReportState]:
    return [each for each in view.of(Reports).rows.range() if brain.brain_id in (each.brain_id, each.filed_from)]
