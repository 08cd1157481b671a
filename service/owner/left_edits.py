"""The owner commits what agents left uncommitted. No file of the checkout is written, whatever fails."""

from collections.abc import Sequence

from remit.domain.callers import top_level_name
from remit.domain.missions.state import Mission
from remit.domain.refusals import Code, Refusal
from remit.domain.secrets import mask
from remit.domain.sessions.branches import spent_title
from remit.domain.sessions.left_edits import REFLOG_NOTE, LeftEdits, branch_for, join_copy
from remit.projections.board import Board
from remit.projections.brains import Brains
from remit.projections.steps import Steps
from remit.service.app import App
from remit.service.attempts.ready_gates import gate_commit
from remit.service.missions.hooked import start_hooked_mission
from remit.service.missions.observation import observe_mission
from remit.service.queries.left_edits import left_edits
from remit.service.queries.mission_states import reading_states
from remit.service.usage.claiming import claim_spends


def commit_and_gate(app: App, subjects: Sequence[str], message: str) -> tuple[Mission, str]:
    """Commit the files that a page showed, queue the commit's gate, and give it with its mission.

    Edits on the target are copied to a branch of their own. They stay in the checkout, for an agent to go on with.
    """
    if not (message := mask(message.replace("\0", "")).strip()):
        raise Refusal(Code.INVALID_INPUT, "A commit needs a message.", "Go back, and type one.")
    with app.landings.lock(subjects[0].partition(":")[0][:40]):
        left, paths = _shown(app, subjects)
        commit = app.landings.commit_files(left.worktree, left.head, paths, f"{message}\n")
        _shown(app, subjects)  # A file may have been saved while git read it.
        mission = _record(app, left, paths, _put_on_branch(app, left, commit, message))
    observe_mission(app, mission.mission_id)
    gate_commit(app, mission.mission_id, commit)
    return mission, commit


def _shown(app: App, subjects: Sequence[str]) -> tuple[LeftEdits, list[str]]:
    with reading_states(app) as states:
        brain_ids = [each.brain_id for each in states.view.of(Brains).all() if subjects[0].startswith(each.brain_id)]
        for left in left_edits(states, brain_ids):
            if paths := left.named_by(subjects):
                return left, paths
    cause = "Those files have changed since the page showed them, or an agent is at work on them."
    raise Refusal(Code.STALE_SCOPE, cause, "Reload the page.")


def _put_on_branch(app: App, left: LeftEdits, commit: str, message: str) -> str:
    """Move the checkout's own branch. On the target, make a branch or replace an earlier copy of the same edits."""
    if not left.is_on_target:
        app.landings.advance_to_own_files(left.worktree, left.branch, left.head, commit)
        return left.branch
    with app.log.read() as view:
        earlier = view.of(Board)[left.mission_id].branch if left.mission_id else None
    branches = app.repositories.branches(left.worktree)
    branch = earlier or branch_for(message, branches)
    app.landings.set_branch(left.worktree, branch, branches.get(branch), commit, REFLOG_NOTE + left.content)
    return branch


def _record(app: App, left: LeftEdits, paths: Sequence[str], branch: str) -> Mission:
    """Open the branch's mission if it has none, and count for it what the agents spent on these files."""
    agents = sorted({top_level_name(left.editors[path]) for path in paths if path in left.editors})
    with app.log.transaction() as log:
        if earlier := log.of(Board).on_branch(left.brain_id, branch):
            log.append(*join_copy(left, earlier.mission_id, agents, log.now))
        mission = earlier or start_hooked_mission(
            app,
            log,
            left.brain_id,
            left.agent,
            branch=branch,
            head=left.head,
            clone_id=left.clone_id,
            takes_edits_of=agents if left.is_on_target else (),
        )
        for agent in agents:
            claim_spends(log, mission, agent, left.began_at)
            log.append(*spent_title(log.of(Steps).unused_title(left.brain_id, agent), left.edited_at, log.now))
        return mission
