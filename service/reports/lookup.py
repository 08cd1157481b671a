"""Looking up a report's text, the brain that it is about, and who may know of it."""

import os

from remit.domain.attempts.state import is_unstarted
from remit.domain.brains.sight import Sight
from remit.domain.brains.state import Brain
from remit.domain.missions.state import Mission
from remit.domain.reports.brain_names import is_path, named, without_remark
from remit.domain.reports.events import ReportFiled
from remit.domain.reports.isolation import may_see
from remit.domain.reports.report import Report
from remit.domain.reports.state import ReportState
from remit.projections.attempts import Attempts
from remit.projections.board import Board
from remit.projections.brains import Brains
from remit.projections.reports import Reports
from remit.service.app import App
from remit.service.ports.log import View


class BrainDirectory:
    """The brains as one view has them. A spool names the same few over and over, so each is looked up once."""

    def __init__(self, app: App, view: View) -> None:
        self._app = app
        self.brains = {brain.brain_id: brain for brain in view.of(Brains).all()}
        self._fitting: dict[str, list[str]] = {}

    def fitting(self, repo: str | None) -> list[str]:
        """The ids of the brains that `repo` can mean."""
        if repo and repo not in self._fitting:
            found = self._look_up(repo) or self._look_up(without_remark(repo))
            self._fitting[repo] = [brain.brain_id for brain in found]
        return self._fitting[repo] if repo else []

    def single(self, repo: str | None) -> str | None:
        """The one brain that `repo` can mean. Of several, none is guessed."""
        found = self.fitting(repo)
        return found[0] if len(found) == 1 else None

    def root(self, brain_id: str) -> str | None:
        """The brain's primary checkout on this host, if it is still there."""
        clone = self.brains[brain_id].primary(self._app.host)
        checkout = clone and self._app.places.exists(clone.root) and self._app.places.locate(clone.root)
        return checkout.root if checkout and clone and checkout.common_dir == clone.common_dir else None

    def is_elsewhere(self, brain_id: str | None) -> bool:
        """Whether only another host has a checkout of it."""
        brain = self.brains[brain_id] if brain_id else None
        return brain is not None and bool(brain.clones) and brain.primary(self._app.host) is None

    def shows(self, seen: Sight, report: ReportState) -> bool:
        return may_see(seen, report, [report.brain_id] if report.brain_id else self.fitting(report.repo))

    def _look_up(self, repo: str) -> list[Brain]:
        brains = list(self.brains.values())
        if not is_path(repo):
            return named(brains, repo)
        checkout = self._app.places.locate(os.path.expanduser(repo)) if repo.isprintable() else None
        place = checkout and (self._app.host, checkout.common_dir)
        return [brain for brain in brains if any((clone.host, clone.common_dir) == place for clone in brain.clones)]


def report_of(view: View, mission: Mission) -> ReportState | None:
    return view.of(Reports)[mission.report_id] if mission.report_id else None


def unstarted_charter(view: View, report: ReportState) -> Mission | None:
    """Find the report's open charter, if no work has begun on it."""
    mission = view.of(Board)[report.mission_id] if report.in_flight and report.mission_id else None
    return mission if mission and is_unstarted(mission, view.of(Attempts).running_for(mission.mission_id)) else None


def text_of(view: View, report: ReportState) -> Report:
    """Read a report's full text, which only the event that filed it holds."""
    event = view.event(report.position)
    assert isinstance(event, ReportFiled)
    return event.report
