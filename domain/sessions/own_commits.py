"""Which of the target's commits a hooked agent made itself. The target is everyone's, so each needs a sign."""

from collections.abc import Mapping, Sequence

from remit.domain.instants import DAY, MINUTE, elapsed
from remit.domain.missions.branches import DescribedCommit
from remit.domain.missions.reflogs import RefMove, split_at_opening
from remit.domain.presences.events import Presence
from remit.domain.sessions.steps import CommitBegun, EditSeen

SIGNS_KEPT_S = 7 * DAY
COMMAND_TAKES_S = 10 * MINUTE
_NOT_NEW_WORK = ("commit (merge)", "commit: Squashed commit of")

Sign = EditSeen | CommitBegun


def moves_since(signs: Sequence[Sign], moves: Sequence[RefMove]) -> list[RefMove]:
    """Give the target's moves since the first of these signs."""
    return split_at_opening(moves, signs[0].head, signs[0].at)[1]


def made_by(signs: Sequence[Sign], moves: Sequence[RefMove], paths: Mapping[str, set[str]]) -> list[RefMove]:
    """Pick the moves that made one agent's commits, given the `paths` that each move's new commit changed.

    A commit is the agent's if its shell was about to commit, or if it is the first to change a file that the agent
    had edited, or if it amends such a one.
    """
    own, since = set[RefMove](), dict[str | None, list[RefMove]]()
    for sign in signs:
        if sign.head not in since:
            since[sign.head] = moves_since([sign], moves)
        if isinstance(sign, EditSeen):
            own.update([move for move in since[sign.head] if sign.path in paths.get(move.new or "", ())][:1])
        else:
            made = [move for move in since[sign.head] if move.makes_a_commit][: sign.count]
            own.update(move for move in made if elapsed(sign.at, move.at) < COMMAND_TAKES_S)
    picked: list[RefMove] = []
    for move in moves:
        amends_own = move.action.startswith("commit (amend)") and any(move.old == each.new for each in picked)
        if amends_own or (move in own and move.makes_a_commit and not move.action.startswith(_NOT_NEW_WORK)):
            picked.append(move)
    return picked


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
