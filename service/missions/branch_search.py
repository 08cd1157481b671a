"""Finding a mission's work in one clone: on its branch or, where that holds none, in what git remembers."""

from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice

from msgspec.structs import replace

from remit.domain.landing.upstream import TargetTips
from remit.domain.missions import reflogs
from remit.domain.missions.branches import BranchWork, CommitRange
from remit.domain.missions.observations import work_of
from remit.domain.missions.reflogs import RefMove, WorkTrace
from remit.domain.missions.state import Mission
from remit.service.ports.branches import CloneReader

MAX_TRACES_FOLLOWED = 10


def renamed(mission: Mission, clone: CloneReader) -> str | None:
    """Find the name that a mission's branch has been given since it was opened."""
    logs = ((name, clone.moves(f"refs/heads/{name}")) for name in clone.heads)
    return next((name for name, moves in logs if reflogs.was_named_for(mission, moves)), None)


class BranchSearch:
    """`target` is the clone's own, and `others` gives the commits of the missions that came before.

    `ended_at` are the commits at which earlier missions of the same branch ended.
    """

    def __init__(
        self,
        mission: Mission,
        clone: CloneReader,
        common_dir: str,
        target: TargetTips | None,
        others: Callable[[], set[str]],
        ended_at: Container[str],
    ) -> None:
        self._mission, self._clone, self._common_dir, self._others = mission, clone, common_dir, others
        self._target, self._ended_at = target or TargetTips("", None), ended_at
        head = clone.heads.get(mission.branch or "")
        self._tip, self._known = head.commit if head else None, mission.work or BranchWork()

    def work(self) -> BranchWork:
        """Describe the mission's work, but for whether it is merged or dirty."""
        tip, ahead = self._tip, self._clone.span(self._tip, self._not_its_own()) if self._tip else None
        if squashed := self._squashed(ahead) if ahead else None:
            ahead = self._clone.span(str(tip), [*self._not_its_own(), squashed])
        if ahead and not ahead.changes_nothing and not self._was_merged_before(ahead):
            return replace(self._described(ahead), tip=tip, squashed=squashed)
        earlier = self._held_by_branch() if tip else self._last_of_deleted_branch()
        if tip and not earlier and self.was_deleted:
            earlier = self._last_of_deleted_branch()
        is_held = earlier and tip and not ahead and self._clone.holds(tip, earlier.last.commit)
        # A commit that was pruned since is still remembered.
        found = self._described(earlier) if earlier else self._known
        return replace(found, tip=tip, is_gone=bool(self._mission.branch) and not is_held, may_be_merged=False)

    @property
    def was_deleted(self) -> bool:
        """Whether its branch was deleted, even if another has the name now."""
        is_missing = self._tip is None or reflogs.was_made_again(self._mission, self._moves)
        return self._mission.branch is not None and is_missing

    def _described(self, span: CommitRange) -> BranchWork:
        """Describe some commits as the work, unless they are only the start of its candidate's."""
        candidate, last = self._mission.candidate, span.last.commit
        if candidate and candidate.base and self._clone.holds(candidate.commit, last):
            span = self._clone.span(candidate.commit, [candidate.base]) or span
        elif last == self._known.commit:
            return replace(self._known, is_gone=False, may_be_merged=False)
        return work_of(span.commits, span.base, self._known)

    def _not_its_own(self) -> list[str]:
        """List the tips of the target, and of the work of other missions that its branch was built on."""
        mission, tips = self._mission, list(self._target.known)
        made_from = next((move.new for move in self._moves[:1] if move.action.startswith("branch: Created")), None)
        if made_from and made_from not in tips and made_from in self._others():
            tips.append(made_from)
        tips += [mission.stack.base] if mission.stack else []
        tips += [each.commit for each in mission.candidate.stacked_on] if mission.candidate else []
        return tips or list(filter(None, [mission.head]))

    def _squashed(self, ahead: CommitRange) -> str | None:
        """Find the last commit of earlier work on the branch, if the target has that as a copy.

        It is an earlier mission's, or nobody's, or this one's own before it went on.
        """
        known, request = self._known, self._mission.pull_request
        own = {known.squashed, known.merged_into and known.commit, request.commit if request else None} - {self._tip}
        for commit in (each.commit for each in reversed(ahead.commits)):
            has_ended = commit in self._ended_at or commit in own
            is_old = has_ended or (commit == self._start and commit != self._tip)
            if is_old and (span := self._clone.span(commit, self._not_its_own())):
                targets = (self._target,) if has_ended else (self._target_at_opening, self._target)
                if all(self._clone.merged_into(each, commit, span.base, self._common_dir) for each in targets):
                    return commit
        return None

    def _held_by_branch(self) -> CommitRange | None:
        """Find the newest work that was made on the branch and that it still holds, or else the newest of all."""
        tip, spans = str(self._tip), []
        for span in self._spans([*self._made(self._moves), *self._remembered()]):
            if not self._was_merged_before(span):
                if self._clone.holds(tip, span.last.commit):
                    return span
                spans.append(span)
        return next(iter(spans), None) or self._newest(self._named_as_merged())

    def _last_of_deleted_branch(self) -> CommitRange | None:
        if (branch := self._mission.branch) is None:
            return self._newest(self._remembered())
        made = (self._made(reflogs.while_on(branch, moves)) for moves in self._clone.head_moves())
        latest = [span for traces in made for span in islice(self._spans(traces), 1)]
        pushed = (WorkTrace(tip, self._target.known) for tip in self._clone.remote_copies(branch))
        return self._newest([*self._named_as_merged(), *pushed, *self._remembered()], latest)

    def _newest(self, traces: Iterable[WorkTrace], found: Sequence[CommitRange] = ()) -> CommitRange | None:
        """Choose the work that came last. Of two from one second, neither of which holds the other, the first stays."""
        newest = None
        for span in (each for each in (*found, *self._spans(traces)) if not self._was_merged_before(each)):
            if newest is None or self._follows(span, newest):
                newest = span
        return newest

    def _follows(self, one: CommitRange, other: CommitRange) -> bool:
        is_later = one.last.committed_at > other.last.committed_at
        return is_later or (one.last != other.last and self._clone.holds(one.last.commit, other.last.commit))

    def _spans(self, traces: Iterable[WorkTrace]) -> Iterator[CommitRange]:
        spans = (self._clone.span(trace.revision, trace.before) for trace in traces)
        return (span for span in spans if span and not span.changes_nothing)

    def _made(self, moves: Sequence[RefMove]) -> list[WorkTrace]:
        """List what was made since the mission was opened, and then what the branch ended in at that time."""
        before, since = reflogs.split_at_opening(moves, self._mission.head, self._mission.opened_at)
        inherited = [trace for trace in reflogs.made(before, self._target.branch)[:1] if trace.revision == self._start]
        return [*reflogs.made(since, self._target.branch)[:MAX_TRACES_FOLLOWED], *inherited]

    def _remembered(self) -> list[WorkTrace]:
        seen = (self._known, self._mission.candidate)
        return [WorkTrace(each.commit, (each.base,)) for each in seen if each and each.commit and each.base]

    def _named_as_merged(self) -> list[WorkTrace]:
        mission, target = self._mission, self._target
        moves = self._clone.moves(f"refs/heads/{target.branch}")
        since = reflogs.split_at_opening(moves, mission.head, mission.opened_at)[1]
        commits = self._clone.commits(target.known, [mission.head] if mission.head else self._target_at_opening.known)
        return list(reflogs.merges_of(mission, since, commits))[-MAX_TRACES_FOLLOWED:]

    def _was_merged_before(self, span: CommitRange) -> bool:
        """Whether work that the branch had when the mission was opened was in the target by then, and so is not its."""
        last, seen = span.last.commit, (self._known, self._mission.candidate)
        if last != self._start or any(each and each.commit == last for each in seen):
            return False
        return self._clone.merged_into(self._target_at_opening, last, span.base, self._common_dir) is not None

    @cached_property
    def _start(self) -> str | None:
        """Where the branch stood when the mission was opened."""
        return self._mission.head or reflogs.tip_before(self._moves, self._mission.opened_at)

    @cached_property
    def _moves(self) -> list[RefMove]:
        return self._clone.moves(f"refs/heads/{self._mission.branch}")

    @cached_property
    def _target_at_opening(self) -> TargetTips:
        target, opened_at = self._target, self._mission.opened_at
        local = reflogs.tip_at(self._clone.moves(f"refs/heads/{target.branch}"), opened_at) or target.local
        moves = self._clone.moves(f"refs/remotes/{target.upstream}") if target.upstream else []
        fetched = reflogs.tip_at(moves, opened_at) or target.fetched
        apart = int(bool(local and fetched and local != fetched))  # As if diverged, so that both are tried.
        return replace(target, local=local, fetched=fetched, ahead=apart, behind=apart)
