"""Opening a mission for a hooked agent, on its branch or for its commits on the target."""

from collections.abc import Sequence

from remit.domain.callers import top_level_name
from remit.domain.missions.events import Opener
from remit.domain.missions.state import Mission
from remit.domain.sessions.branches import SubagentTask, opening
from remit.projections.brains import Brains
from remit.projections.steps import Steps
from remit.service.app import App
from remit.service.missions.lifecycle import start_mission
from remit.service.ports.log import Transaction


def start_hooked_mission(
    app: App,
    log: Transaction,
    brain_id: str,
    agent: str,
    *,
    branch: str | None = None,
    task: SubagentTask | None = None,
    head: str | None = None,
    clone_id: str | None = None,
    takes_edits_of: Sequence[str] = (),
) -> Mission:
    steps = log.of(Steps)
    unused = steps.unused_title(brain_id, top_level_name(agent)) if log.of(Brains)[brain_id].settings.prompts else None
    draft, source, used = opening(agent, branch, task, unused, steps.last_edit(brain_id, agent), log.now)
    log.append(*used)
    return start_mission(
        app,
        log,
        brain_id,
        Opener.HOOK,
        draft,
        title_source=source,
        head=head,
        clone_id=clone_id,
        takes_edits_of=takes_edits_of,
    )
