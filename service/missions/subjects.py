"""The words in which a mission enters git."""

from contextlib import suppress

from remit.domain.missions.state import Mission
from remit.domain.missions.titles import TitleSource, charter_subject, title_from
from remit.domain.refusals import Refusal
from remit.domain.reports.issues import reference_to
from remit.projections.blocks import Blocks
from remit.projections.board import Board
from remit.projections.brains import Brains
from remit.projections.reports import Reports
from remit.service.app import App
from remit.service.brains.binding import sight_from
from remit.service.missions.observation import BranchObserver
from remit.service.ports.log import View


def commit_subject(app: App, view: View, mission_id: str) -> str:
    """Give the subject of a commit or a pull request: the title that someone gave the mission, else its commits'.

    It never has a prompt's or a report's words, which git could not forget, nor a title that isolation withholds.
    """
    mission = view.of(Board)[mission_id]
    if not sight_from(view, mission.brain_id).shows(mission_id):
        return mission_id
    if mission.title_source is TitleSource.GIVEN and mission.report_id is None:
        return mission.title
    [seen] = BranchObserver(app).observe(view, [mission])
    own = _written_on_its_branch(app, mission)
    if mission.report_id is None:
        return title_from(seen.work, own) or f"Work of {mission_id}"
    block = view.of(Blocks).get(mission.block_id)
    return charter_subject(mission.title, seen.work, own, issue_of(view, mission), block.name if block else None)


def _written_on_its_branch(app: App, mission: Mission) -> set[str]:
    made = mission.candidate
    if made and made.base and made.host == app.host:
        with suppress(Refusal):  # Its clone may have gone.
            commits = app.previews.commits(made.common_dir, [made.common_dir], made.commit, made.base)
            made_on = app.previews.made_on_branches(made.common_dir)
            return {each.commit for each in commits if made_on.branch_of(each) == mission.branch}
    return set()


def issue_of(view: View, mission: Mission, project: str | None = None) -> str | None:
    """Name the issue that a mission mends, such as `#12`, as it is read in `project` or else in the brain's origin."""
    issue = view.of(Reports)[mission.report_id].issue if mission.report_id else None
    return reference_to(issue, project or view.of(Brains)[mission.brain_id].origin) if issue else None
