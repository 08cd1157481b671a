"""Which of the target's commits a hooked agent made itself. The target is everyone's, so each needs a sign."""

from collections.abc import Container, Iterable, Mapping, Sequence

from remit.domain.instants import DAY, MINUTE, elapsed, plus
from remit.domain.missions.branches import DescribedCommit
from remit.domain.missions.letters import Phase
from remit.domain.missions.reflogs import RefMove, split_at_opening
from remit.domain.missions.state import Mission
from remit.domain.presences.events import Presence
from remit.domain.sessions.steps import CommitBegun, EditSeen, Pause
from remit.domain.values import Value

SIGNS_KEPT_S = 7 * DAY
COMMAND_TAKES_S = 10 * MINUTE
_NOT_NEW_WORK = ("commit (merge)", "commit: Squashed commit of")

Sign = EditSeen | CommitBegun


def moves_since(signs: Sequence[Sign], moves: Sequence[RefMove]) -> list[RefMove]:
    """Give the target's moves since the first of these signs."""
    return split_at_opening(moves, signs[0].head, signs[0].at)[1]


def made_by(
    signs: Sequence[Sign],
    moves: Sequence[RefMove],
    paths: Mapping[str, set[str]],
    pause: Pause | None,
    recorded: Container[str | None],
) -> list[RefMove]:
    """Pick the moves that made one agent's commits, given the `paths` that each move's new commit changed.

    A commit is the agent's if its shell was about to commit, or if it is the first to change a file that the agent
    had edited, or if it amends such a one. What it had committed as its last `pause` began is `recorded`, so any other
    commit of those edits before its next prompt was a person's.
    """
    own, since = set[RefMove](), dict[str | None, list[RefMove]]()
    for sign in signs:
        if sign.head not in since:
            since[sign.head] = moves_since([sign], moves)
        if isinstance(sign, EditSeen):
            first = [move for move in since[sign.head] if sign.path in paths.get(move.new or "", ())][:1]
            resumed_at = pause.resumed_at if pause and sign.at <= pause.stopped_at else ""
            own.update(move for move in first if move.new in recorded or move.at > resumed_at)
        else:
            made = [move for move in since[sign.head] if move.makes_a_commit][: sign.count]
            own.update(move for move in made if elapsed(sign.at, move.at) < COMMAND_TAKES_S)
    picked: list[RefMove] = []
    for move in moves:
        amends_own = move.action.startswith("commit (amend)") and any(move.old == each.new for each in picked)
        if amends_own or (move in own and move.makes_a_commit and not move.action.startswith(_NOT_NEW_WORK)):
            picked.append(move)
    return picked


class AgentsMissions(Value, frozen=True):
    """The missions that one agent has had straight on the target."""

    last: Mission | None
    """The one that it last opened or took up."""
    continued: Mission | None
    """That one, if it takes the agent's next commits. Otherwise those get a new mission."""
    earlier: Mission | None
    """The last before it that has work."""

    def untaken(self, moves: Sequence[RefMove]) -> set[RefMove]:
        """Pick the target's moves that came since its last mission was opened, and after those that it has left."""
        stretches = [split_at_opening(moves, self.last.head, self.last.opened_at)[1]] if self.last else []
        for left in (each for each in (self.earlier, self.last) if each and each != self.continued):
            if end := left.candidate.commit if left.candidate else left.work and left.work.tip:
                stretches.append(split_at_opening(moves, end, left.updated_at)[1])
        return set(moves).intersection(*stretches)


def takes_commits(mission: Mission, unbegun: Iterable[Mission]) -> bool:
    """Whether the mission that an agent last opened or took up on the target takes its next commits there.

    An agent that has opened several, and begun none, has only written down work for later.
    """
    if mission.phase.final or mission.branch or mission.candidate or mission.runner_id or mission.is_linked:
        return False
    own = (each for each in unbegun if each.opened_by == mission.opened_by and each.mission_id != mission.mission_id)
    return mission.work is not None or mission.phase is not Phase.JUDGING or not any(own)


def may_hold_work_of(mission: Mission, moves: Sequence[RefMove]) -> bool:
    """Whether the target was committed on while a mission that was opened there was at work, by whomever."""
    since, until = split_at_opening(moves, mission.head, mission.opened_at)[1], plus(mission.updated_at, DAY)
    return any(move.makes_a_commit and move.at < until for move in since)


def while_at_work(made: Sequence[RefMove], presences: Sequence[Presence]) -> list[RefMove]:
    """Keep the moves that were made during an agent's turn. Once that has ended, whoever commits is someone else.

    What an agent committed in a session that is over was recorded as it left.
    """
    return [move for move in made if any(each.busy or move.is_before(each.last_beat) for each in presences)]


def surviving(made: Sequence[DescribedCommit], in_target: Sequence[DescribedCommit]) -> list[DescribedCommit]:
    """Find the commits in the target, as they were made or as a rebase has copied them."""
    names = {each.commit for each in made}
    lost = names - {each.commit for each in in_target}
    copied = {(each.authored_at, each.subject) for each in made if each.commit in lost}
    return [each for each in in_target if each.commit in names or (each.authored_at, each.subject) in copied]
