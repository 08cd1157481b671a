"""Giving a mission to each hooked agent that has committed straight on the target."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress

from msgspec.structs import replace

from remit.domain.brains.state import Brain
from remit.domain.callers import top_level_name
from remit.domain.instants import plus
from remit.domain.missions import observations
from remit.domain.missions.branches import BranchWork
from remit.domain.missions.state import Mission
from remit.domain.presences.events import Presence
from remit.domain.refusals import Refusal
from remit.domain.sessions import own_commits
from remit.domain.sessions.branches import TargetWork
from remit.domain.sessions.own_commits import AgentsMissions, Sign
from remit.domain.sessions.steps import Pause
from remit.projections.board import Board
from remit.projections.brains import Brains
from remit.projections.presences import Roster
from remit.projections.steps import Steps
from remit.service.app import App
from remit.service.missions.clones import BrainClones
from remit.service.missions.observation import BranchObserver
from remit.service.ports.log import Transaction, View

MAX_MOVES_READ = 500
MAX_UNBEGUN_READ = 20


def follow_target_work(app: App, observer: BranchObserver, just_stopped: str | None = None) -> None:
    """Record agents' new commits on the target. It fails no caller, and waits for the lock only as an agent stops."""
    with suppress(Refusal, OSError):
        with app.log.read() as view:
            found = list(find_target_work(app, view, observer, just_stopped))
        if found:
            with app.log.transaction(wait_s=None if just_stopped else 0) as log:
                record_target_work(app, log, found)


def find_target_work(
    app: App, view: View, observer: BranchObserver, just_stopped: str | None = None
) -> Iterator[TargetWork]:
    """Find each agent whose commits on the target are not as its mission has them.

    The agent that has `just_stopped` was at work until now, whatever the roster says.
    """
    for brain in view.of(Brains).all():
        brain_id = brain.brain_id
        for agent, signs in _signs_by_agent(view, brain).items():
            clones, missions = observer.clones(view, brain_id), _missions_of(view, brain_id, agent)
            names = {agent, *(sign.agent for sign in signs)}
            present = None if just_stopped in names else [view.of(Roster).find(brain_id, name) for name in names]
            pause = view.of(Steps).last_pause(brain_id, agent)
            with suppress(Refusal):  # One broken clone hides no other's work.
                if found := _work_of(app, clones, signs, missions, present, pause):
                    yield TargetWork(brain_id, agent, missions.last, missions.continued, *found)


def may_have_worked_on_target(view: View, observer: BranchObserver, mission: Mission) -> bool:
    """Whether a mission that was opened by hand on the target may have commits there that no hook told of."""
    if mission.branch or mission.work or mission.head is None:
        return False
    clones = observer.clones(view, mission.brain_id)
    if (clone := clones.here.get(str(mission.clone_id))) is None:
        return False
    return own_commits.may_hold_work_of(mission, clones.reader(clone).moves(f"refs/heads/{clones.target}"))


def record_target_work(app: App, log: Transaction, found: Sequence[TargetWork]) -> list[str]:
    """Open or update each agent's mission, unless another process was quicker, and name them."""
    from remit.service.missions.hooked import start_hooked_mission  # Most looks find nothing.

    names = []
    for each in (each for each in found if log.of(Board).on_target(each.brain_id, each.agent) == each.last):
        mission = each.continued or start_hooked_mission(app, log, each.brain_id, each.agent, head=each.head)
        log.append(*observations.record(mission, mission, replace(mission, work=each.work), log.now))
        names.append(mission.mission_id)
    return names


def _missions_of(view: View, brain_id: str, agent: str) -> AgentsMissions:
    board = view.of(Board)
    last = board.on_target(brain_id, agent)
    unbegun = board.unfollowed_in([brain_id], MAX_UNBEGUN_READ) if last and last.work is None else ()
    continued = last if last and own_commits.takes_commits(last, unbegun) else None
    return AgentsMissions(last, continued, board.earlier_on_target(brain_id, agent))


def _signs_by_agent(view: View, brain: Brain) -> dict[str, list[Sign]]:
    """Collect each session's recent signs on the target, in the clone where it last worked."""
    steps, by_agent = view.of(Steps), defaultdict(list)
    seen = steps.targets.get(brain.brain_id)
    if target := brain.settings.target or (seen.branch if seen else None):
        for sign in steps.signs_on(brain.brain_id, target, plus(view.now, -own_commits.SIGNS_KEPT_S)):
            by_agent[top_level_name(sign.agent)].append(sign)
    return {name: [each for each in signs if each.clone_id == signs[-1].clone_id] for name, signs in by_agent.items()}


def _work_of(
    app: App,
    clones: BrainClones,
    signs: Sequence[Sign],
    missions: AgentsMissions,
    present: list[Presence | None] | None,
    pause: Pause | None,
) -> tuple[BranchWork, str | None] | None:
    """Work out one agent's commits on the target, and where that stood before. None if there is nothing new."""
    is_closed, known = missions.continued is None, (missions.last and missions.last.work) or BranchWork()
    has_left = present is not None and not any(present)
    if (clone := clones.here.get(str(signs[0].clone_id))) is None or (has_left and (is_closed or not known.commit)):
        return None
    tip = app.places.tip(clone.common_dir, str(signs[0].branch))
    if tip == known.tip or all(sign.head == tip for sign in signs):
        return None
    reader, listed = clones.reader(clone), [each.commit for each in known.commits]
    moves = reader.moves(f"refs/heads/{signs[0].branch}")[-MAX_MOVES_READ:]
    paths = reader.paths([(move.old, move.new) for move in own_commits.moves_since(signs, moves) if move.new])
    made = own_commits.made_by(signs, moves, paths, None if known.unlisted else pause, listed)
    if present is not None and not known.unlisted:  # Commits that are not listed must be found again.
        made = own_commits.while_at_work(made, list(filter(None, present)))
    untaken = missions.untaken(moves)
    made = [move for move in made if move in untaken]
    if not (made or listed) or (tips := clones.tips(clone)) is None:
        return None
    originals = reader.described([*listed, *(str(move.new) for move in made)])
    in_target = reader.commits(tips.known, [parent for each in originals[:1] for parent in each.parents])
    closed = own_commits.surviving([each for each in originals if is_closed and each.commit in listed], in_target)
    if not (commits := [each for each in own_commits.surviving(originals, in_target) if each not in closed]):
        return None
    work = replace(observations.work_of(commits, next(iter(commits[0].parents), None), known), tip=tip)
    is_news = (work.commit, work.commits, work.unlisted) != (known.commit, known.commits, known.unlisted)
    head = made[0].old if made else None
    return (replace(work, merged_into=tips.branch, clone_id=signs[0].clone_id), head) if is_news else None
