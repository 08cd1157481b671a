"""The owner makes a mission of what agents left uncommitted on the target."""

from remit.domain.missions.state import Mission
from remit.domain.refusals import Code, Refusal
from remit.domain.secrets import mask
from remit.domain.sessions.left_edits import branch_for
from remit.projections.brains import Brains
from remit.service.app import App
from remit.service.attempts.ready_gates import gate_commit
from remit.service.missions.hooked import start_hooked_mission
from remit.service.missions.observation import observe_mission
from remit.service.queries.left_edits import left_edits


def commit_and_gate(app: App, subject: str, message: str) -> Mission:
    """Move the edits that a page showed to a commit on a new branch, and queue its gate. The target does not move."""
    if not (message := mask(message.replace("\0", "")).strip()):
        raise Refusal(Code.INVALID_INPUT, "A commit needs a message.", "Go back, and type one.")
    brain_id = subject.partition(":")[0]
    with app.landings.lock(brain_id[:40]):
        with app.log.read() as view:
            brains = {each.brain_id: each for each in view.of(Brains).all() if each.brain_id == brain_id}
            left = next((each for each in left_edits(app, view, brains) if each.subject == subject), None)
        if left is None:
            cause = "Those files have changed since the page showed them, or an agent is at work on them."
            raise Refusal(Code.STALE_SCOPE, cause, "Reload the page.")
        root = next(each.root for each in brains[brain_id].clones if each.clone_id == left.clone_id)
        branches = app.repositories.branches(root)
        branch = branch_for(message, branches)
        commit = app.landings.move_to_branch(root, left.target, branch, left.files, message)
    with app.log.transaction() as log:
        place = {"branch": branch, "head": branches[left.target], "clone_id": left.clone_id}
        mission = start_hooked_mission(app, log, brain_id, left.agent, task=None, **place)
    observe_mission(app, mission.mission_id)
    gate_commit(app, mission.mission_id, commit)
    return mission
