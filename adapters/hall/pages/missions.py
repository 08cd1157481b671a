"""One mission, with all that the owner needs to decide on it."""

from remit.adapters.hall.pages.tray import block_names
from remit.adapters.hall.visits import Context, Visit
from remit.domain.blocks.state import block_of
from remit.domain.brains.sight import OWNERS_SIGHT
from remit.domain.delegation.changes import Change
from remit.domain.delegation.grades import PathClass
from remit.domain.delegation.grading import classify
from remit.domain.delegation.packet import Packet
from remit.domain.landing.review import FileDiff
from remit.domain.missions.events import LetterPosted
from remit.domain.missions.letters import Phase
from remit.domain.missions.state import Mission
from remit.domain.runners.events import Runner
from remit.domain.values import Value
from remit.projections.attempts import Attempts
from remit.projections.blocks import Blocks
from remit.projections.brains import Brains
from remit.projections.receipts import Receipts
from remit.service.attempts.commands import log_text
from remit.service.delegation.lookup import load_delegation
from remit.service.memory.distilling import distillate_of
from remit.service.missions.lookup import find_mission
from remit.service.queries.board import mission_view
from remit.service.queries.landing_preview import LandingPreview, LandingPreviews
from remit.service.queries.runner_work import work_on
from remit.service.queries.runs import tree_of
from remit.service.runners.trust import usable

FILES = 100
LOG_CHARACTERS = 20_000


class ShownFile(Value, frozen=True):
    diff: FileDiff
    block: str | None
    path_class: PathClass | None
    """None where the mission has no packet to class it against."""


def mission(visit: Visit) -> Context:
    app, view, read = visit.app, visit.view, visit.sections.read
    found = find_mission(view, OWNERS_SIGHT, visit.request.path_params["id"])
    name, prospects = found.mission_id, LandingPreviews(app, view)
    prospect = prospects.of(found) if found.candidate else None
    delegation = read("the packet", lambda: load_delegation(view, found.delegation_id) if found.delegation_id else None)
    work = read("the runners' work", lambda: work_on(app, view, found))
    posted = (event for event in view.events(name) if isinstance(event, LetterPosted))
    return {
        "mission": mission_view(view, found),
        "stamps": {event.letter.letter_id: event.stamp.origin for event in posted if event.stamp},
        "prospect": prospect,
        "rivals": read("other candidates", lambda: prospects.rivals(prospect) if prospect else []),
        "files": _files(visit, prospect, delegation.packet if delegation else None),
        "landing_runs": [run for _, run in prospects.landing_runs(found)],
        "imported": view.of(Receipts).by_mission.get(name),
        "busy": visit.hall.jobs.busy_with(),
        "delegation": delegation,
        "work": work,
        "trees": read("the runs", lambda: [tree_of(view, run_id) for run_id in work.run_ids] if work else []),
        "log": read("the log", lambda: log_text(app, name)[-LOG_CHARACTERS:] if work and work.run_ids else ""),
        "runners": read("the runners", lambda: _runners_for(visit, found)),
        "distillate": read("the distillate", lambda: distillate_of(view, name)),
        "blocks": block_names(visit),
    }


def _files(visit: Visit, prospect: LandingPreview | None, packet: Packet | None) -> list[ShownFile]:
    if prospect is None or prospect.files is None:
        return []
    blocks, shown = visit.view.of(Blocks).of_brain(prospect.mission.brain_id), []
    for diff in prospect.files[: visit.limit(FILES)]:
        block = block_of(blocks, diff.path)
        path_class = classify(Change(diff.path, diff.status), packet).path_class if packet else None
        shown.append(ShownFile(diff, block.name if block else None, path_class))
    return shown


def _runners_for(visit: Visit, mission: Mission) -> list[Runner]:
    """Those that the owner could start on it now."""
    idle = not (mission.phase.final or mission.phase is Phase.MERGE_WAIT or mission.synthetic)
    if visit.past or not idle or visit.view.of(Attempts).open_for(mission.mission_id):
        return []
    return usable(visit.app, visit.view, visit.view.of(Brains)[mission.brain_id])
