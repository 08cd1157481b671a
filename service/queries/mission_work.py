"""What was done on a mission, in any state: its diff, and its sub-agents' tasks, grades and findings."""

from remit.domain.brains.sight import Sight
from remit.domain.delegation.grades import Outcome, Verdict
from remit.domain.delegation.state import DelegationStatus
from remit.domain.instants import plus
from remit.domain.landing.review import FileDiff
from remit.domain.missions.observations import is_on_target
from remit.domain.missions.state import LEAD_IN_S, Mission
from remit.domain.sessions.subagent_work import is_part_of
from remit.domain.values import Value
from remit.projections.delegations import DelegationRow, Delegations
from remit.service.delegation.lookup import load_delegation
from remit.service.queries.mission_states import MissionStates

MAX_SUBAGENTS = 50


class SubagentWork(Value, frozen=True):
    delegation_id: str
    subagent: str | None
    task: str
    """Its opening words."""
    status: DelegationStatus
    verdict: Verdict | None
    outcome: Outcome | None
    findings: tuple[str, ...]


def diff_of(states: MissionStates, mission: Mission) -> list[FileDiff] | None:
    """Give a mission's own change, with what is not committed yet. None if it has none that this host can read."""
    clones = states.observer.clones(states.view, mission.brain_id)
    if (place := clones.clone_of(mission)) is None:
        return None
    (_, clone), work, previews = place, mission.work, states.app.previews
    reader, folders = clones.reader(clone), [clone.common_dir]
    if work and work.is_dirty and states.view is states.view.present and not mission.phase.final:
        head = reader.heads.get(str(mission.branch))
        if head and head.worktree and not work.merged_into:
            return previews.worktree_diff(head.worktree, folders, (work.is_on_branch and work.base) or head.commit)
    is_its_candidate = mission.candidate and mission.phase.final and not mission.is_merged
    last = work if work and work.commit and not is_its_candidate else mission.candidate
    if last is None or last.commit is None or last.base is None:
        return None
    files = previews.diff(clone.root, folders, last.base, last.commit)
    if work and is_on_target(mission) and not work.unlisted:  # Other people's commits may lie between its own.
        own = set[str]().union(*reader.paths([(None, each.commit) for each in work.commits]).values())
        return [file for file in files if own.intersection(file.paths)]
    return files


def subagents_of(states: MissionStates, mission: Mission, seen: Sight) -> list[SubagentWork]:
    """List the delegations that were made for a mission, or on its branch while it was open, oldest first."""
    view, delegations = states.view, states.view.of(Delegations)
    rows = delegations.made_for(mission.mission_id)
    rows += [delegations.rows[mission.delegation_id]] if mission.delegation_id else []
    clones = states.observer.clones(view, mission.brain_id)
    if branch := clones.target if is_on_target(mission) and clones.here else mission.branch:
        since = plus(mission.opened_at, -LEAD_IN_S)
        rows += (row for row in delegations.on_branch(branch, since) if is_part_of(row, mission))
    by_id = {row.delegation_id: row for row in sorted(rows, key=lambda row: row.position)}
    shown = [row for name, row in by_id.items() if seen.sees(row.brain_id) and seen.shows(name)]
    return [_described(states, row) for row in shown[-MAX_SUBAGENTS:]]


def _described(states: MissionStates, row: DelegationRow) -> SubagentWork:
    debriefed = load_delegation(states.view, row.delegation_id).debriefed if row.verdict else None
    grade = (row.status_at(states.view.now), row.verdict, row.outcome)
    return SubagentWork(row.delegation_id, row.subagent, row.task, *grade, debriefed.findings if debriefed else ())
