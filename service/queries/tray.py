"""The morning's one screen: what needs the owner, over all brains."""

from remit.domain.brains.sight import Sight
from remit.domain.callers import Caller
from remit.domain.delegation.grades import Outcome, Verdict
from remit.domain.instants import DAY, Instant, plus
from remit.domain.presences.collisions import first_collisions
from remit.domain.presences.events import Collision, Presence
from remit.domain.values import Value
from remit.projections.board import Board, Shelf
from remit.projections.brains import Brains
from remit.projections.delegations import DelegationRow, Delegations
from remit.service.app import App
from remit.service.brains.binding import sight
from remit.service.home import is_paused
from remit.service.ports.log import At, View
from remit.service.presences import live
from remit.service.queries import runner_work as attempts
from remit.service.queries.board import MissionSummary
from remit.service.queries.delegations import Listed
from remit.service.queries.reports import ListedReport, recurrences
from remit.service.queries.sections import Sections

SHOWN = 20
BAD_GRADES_S = 3 * DAY
"""Long enough that Friday's show on Monday."""
_GRADES_READ = 200


class Tray(Value, frozen=True):
    """A section is None if it could not be read, and `non_claims` then says why."""

    bell: int | None
    waiting: list[MissionSummary] | None
    """The longest waiting first."""
    held: list[attempts.Waiting] | None
    """Missions whose runner cannot start, and why."""
    recurrences: list[ListedReport] | None
    failures: int | None
    failed: list[MissionSummary] | None
    badly_graded: list[Listed] | None
    presences: list[Presence] | None
    collisions: list[Collision] | None
    collisions_left_out: int | None
    spend: attempts.Spend | None
    paused: bool | None
    brains: dict[str, str]
    """The name of each brain by its id."""
    excluded_count: int
    non_claims: list[str]
    now: Instant


def tray(app: App, caller: Caller, at: At = None) -> Tray:
    with app.log.read(at) as view:
        return tray_of(app, view, sight(app, view, caller, owners_view=True))


def tray_of(app: App, view: View, seen: Sight) -> Tray:
    brains, sections = view.of(Brains).all(), Sections()
    names = {brain.brain_id: brain.name for brain in brains if seen.sees(brain.brain_id)}

    def cards(shelf: Shelf, *, newest_first: bool) -> list[MissionSummary]:
        found = view.of(Board).shelved(names, shelf, SHOWN, newest_first=newest_first)
        return [MissionSummary.of(mission, names[mission.brain_id]) for mission in found]

    present = sections.read("presences", lambda: [each for each in live(app, view) if each.brain_id in names])
    colliding, left_out = (None, None) if present is None else first_collisions(present, SHOWN)
    return Tray(
        bell=sections.read("the bell", lambda: view.of(Board).count(names, Shelf.WAITING)),
        waiting=sections.read("candidates", lambda: cards(Shelf.WAITING, newest_first=False)),
        held=sections.read("charters", lambda: attempts.waiting(app, view, list(names))),
        recurrences=sections.read("recurrences", lambda: recurrences(app, view, seen)),
        failures=sections.read("the count of failures", lambda: view.of(Board).count(names, Shelf.FAILED)),
        failed=sections.read("failures", lambda: cards(Shelf.FAILED, newest_first=True)),
        badly_graded=sections.read("grades", lambda: badly_graded(view, names)),
        presences=present,
        collisions=colliding,
        collisions_left_out=left_out,
        spend=sections.read("the day's spend", lambda: attempts.spend(view, seen)),
        paused=sections.read("the pause", lambda: is_paused(view)),
        brains=names,
        excluded_count=len(brains) - len(names),
        non_claims=sections.dropped,
        now=view.now,
    )


def badly_graded(view: View, names: dict[str, str]) -> list[Listed]:
    """Recent delegations that failed or left their packets, breaches first."""
    since = plus(view.now, -BAD_GRADES_S)
    rows = (row for brain_id in names for row in view.of(Delegations).graded_after(brain_id, limit=_GRADES_READ))
    recent = (row for row in rows if (row.debriefed_at or "") >= since)
    bad = [row for row in recent if _is_bad(row)]
    bad.sort(key=lambda row: (row.verdict is Verdict.BREACH, row.position), reverse=True)
    return [Listed.of(row, names[row.brain_id], view.now) for row in bad[:SHOWN]]


def _is_bad(row: DelegationRow) -> bool:
    """A fix brings a new test that no packet predicts. In a mission, the owner sees each file's class on its page."""
    strayed = row.verdict is Verdict.UNPREDICTED and row.mission_id is None
    return strayed or row.verdict is Verdict.BREACH or row.outcome is Outcome.FAILURE
