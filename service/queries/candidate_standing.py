"""How a candidate stands in git today: to the target, its upstream, its own branch, and work that was rejected."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from remit.domain.brains.state import Brain
from remit.domain.landing import warnings
from remit.domain.landing.review import CommitFacts, FileDiff, Merge, WrittenOn, repeats
from remit.domain.landing.stacks import Predecessor, commits_in, left_on_no_branch
from remit.domain.landing.upstream import TargetTips, merge_with
from remit.domain.missions.letters import Candidate, Phase
from remit.domain.missions.state import Mission
from remit.domain.missions.warnings import CandidateWarning, WarningKind, warning
from remit.domain.refusals import Refusal
from remit.projections.board import Board
from remit.projections.brains import Brains
from remit.service.app import App
from remit.service.brains.binding import primary_root
from remit.service.brains.proof import clones_of, target_of
from remit.service.missions.clones import Refs
from remit.service.missions.lookup import candidates_of
from remit.service.ports.log import View
from remit.service.queries.stacks import StackReader

MAX_REJECTED_SOUGHT = 500


class Target(NamedTuple):
    root: str
    """The primary checkout."""
    tips: TargetTips | None
    """None if the brain has no target."""


class Standings:
    """It reads each brain's target and each clone's branches once, so it serves one view or one try at landing."""

    def __init__(self, app: App, refs: Refs | None = None) -> None:
        self.app, self._refs = app, refs or Refs(app)
        self._targets: dict[str, Target] = {}
        self._left_by: dict[str, dict[str, Mission]] = {}
        self._warned: dict[tuple[View, str], list[CandidateWarning]] = {}
        self._wants_signatures = cache(app.repositories.wants_signatures)
        self._made_on = cache(app.previews.made_on_branches)

    def target(self, brain: Brain) -> Target:
        if brain.brain_id not in self._targets:
            root = primary_root(self.app, brain)
            branch = target_of(self.app, brain, root)
            tips = self._refs.target_tips(root, branch) if branch else None
            self._targets[brain.brain_id] = Target(root, tips)
        return self._targets[brain.brain_id]

    def merge(
        self, brain: Brain, candidate: Candidate, commit: str | None = None, squashed: Sequence[str] = ()
    ) -> Merge | None:
        """Work out the merge of a candidate, or of another `commit` of its branch. None where there is no target.

        `squashed` are the commits that it carries of missions whose change the target holds.
        """
        (root, tips), previews = self.target(brain), self.app.previews
        clones, merged = clones_of(self.app, brain, candidate), commit or candidate.commit
        if tips is None:
            return None
        return merge_with(
            tips,
            lambda tip: previews.merge(root, clones, tip, merged, candidate.base, squashed),
            lambda: self._carries_upstream(root, clones, tips, merged),
        )

    def outline(self, brain: Brain, candidate: Candidate) -> Merge | None:
        """Work out a candidate's merge as far as a list needs it, which may be without its tree.

        Work whose files neither tip has touched since its base has not arrived and was not reverted. That is most
        work, and one reading of the history answers for all that shares a base, where a merge takes several for each.
        """
        (root, tips), clones, base = self.target(brain), clones_of(self.app, brain, candidate), candidate.base
        is_whole = candidate.paths and not candidate.unlisted and self._branch_tip(candidate) == candidate.commit
        if tips and tips.local and base and is_whole:
            with suppress(Refusal):  # The base may have been pruned.
                touched = self.app.previews.paths_touched(root, clones, base, *tips.known)
                if touched is not None and touched.isdisjoint(candidate.paths):
                    return merge_with(
                        tips, lambda _: Merge(None), lambda: self._carries_upstream(root, clones, tips, base)
                    )
        return self.merge(brain, candidate)

    def carried(self, view: View, mission: Mission) -> list[Predecessor]:
        """List the other missions whose commits a mission's candidate carries, the lowest of the stack first."""
        brain, own = view.of(Brains)[mission.brain_id], mission.candidate
        root, tips = self.target(brain)
        if own is None or tips is None or not tips.known:
            return []
        made_on = self._made_on(own.common_dir, tips.branch) if own.host == self.app.host else WrittenOn({}, {})
        if brain.brain_id not in self._left_by:
            self._left_by[brain.brain_id] = left_on_no_branch(view.of(Board).followed_in([brain.brain_id]))
        left_by = self._left_by[brain.brain_id]
        return StackReader(self.app, view, brain, root, tips, own, made_on, left_by).predecessors(mission)

    def newer_commits(self, brain: Brain, candidate: Candidate) -> tuple[CommitFacts, ...]:
        """List the commits of a candidate's branch that it lacks, unless their work is in the target already."""
        newest = self._branch_tip(candidate)
        if newest is None or newest == candidate.commit:
            return ()
        if (merge := self.merge(brain, candidate, newest)) and merge.arrived:
            return ()
        (root, tips), clones = self.target(brain), clones_of(self.app, brain, candidate)
        return self.app.previews.commits(root, clones, newest, candidate.commit, *(tips.known if tips else ()))

    def files(self, brain: Brain, candidate: Candidate) -> list[FileDiff]:
        """Give a candidate's own change, if its base is known."""
        root, clones = self.target(brain).root, clones_of(self.app, brain, candidate)
        return self.app.previews.diff(root, clones, candidate.base, candidate.commit) if candidate.base else []

    def is_gone(self, brain: Brain, candidate: Candidate) -> bool:
        root, clones = self.target(brain).root, clones_of(self.app, brain, candidate)
        return not self.app.previews.has(root, clones, candidate.commit)

    def warnings(self, view: View, mission: Mission) -> list[CandidateWarning]:
        """Warn of how a waiting candidate stands now. git is asked nothing about the past."""
        if view is not view.present or mission.phase is not Phase.MERGE_WAIT or mission.synthetic:
            return []
        if (view, mission.mission_id) not in self._warned:  # The tray asks for its list, and again for each card.
            self._warned[view, mission.mission_id] = self._warnings_or_cause(view, mission)
        return list(self._warned[view, mission.mission_id])

    def undone(self, view: View, mission: Mission, landed_commit: str) -> list[CandidateWarning]:
        """Warn if a landing was reverted since, or its commit taken off the target."""
        brain, candidate = view.of(Brains)[mission.brain_id], mission.candidate
        if view is view.present and candidate and not (mission.work and mission.work.merged_into):
            with suppress(Refusal):  # Its commits may have been pruned, and then nothing is known.
                (root, tips), merge = self.target(brain), self.merge(brain, candidate)
                if tips and merge:
                    lacked = self.app.previews.commits(root, clones_of(self.app, brain), landed_commit, *tips.known)
                    return warnings.undone(candidate, tips, merge, holds_landing=not lacked)
        return []

    def _warnings_or_cause(self, view: View, mission: Mission) -> list[CandidateWarning]:
        brain, candidate = view.of(Brains)[mission.brain_id], mission.candidate
        assert candidate is not None
        try:
            return list(self._warnings(view, brain, mission, candidate))
        except Refusal as refusal:
            cause, kind = refusal, WarningKind.UNREADABLE
            with suppress(Refusal):
                if self.is_gone(brain, candidate):
                    from remit.domain.landing.decide import commit_gone  # It loads the rules of stamps.

                    cause, kind = commit_gone(candidate, self.app.host), WarningKind.COMMIT_GONE
            return [warning(kind, text=f"{cause.message} {cause.next_move}")]

    def _branch_tip(self, candidate: Candidate) -> str | None:
        if candidate.branch is None or candidate.host != self.app.host:
            return None
        return self._refs.branches(candidate.common_dir).get(candidate.branch)

    def _carries_upstream(self, root: str, clones: list[str], tips: TargetTips, commit: str) -> bool:
        commits = self.app.previews.commits
        return commits(root, clones, commit, *tips.known[:1]) != commits(root, clones, commit, *tips.known)

    def _warnings(self, view: View, brain: Brain, mission: Mission, own: Candidate) -> Iterator[CandidateWarning]:
        (root, tips), merge = self.target(brain), self.outline(brain, own)
        yield from warnings.newer_commits(mission.mission_id, own, self.newer_commits(brain, own))
        if tips is None or merge is None or merge.arrived:
            return
        if merge.conflicts:  # Work that is stacked on a squash only seems to, until it is merged from there.
            squashed = commits_in(mission, self.carried(view, mission))
            yield from warnings.conflict(self.merge(brain, own, squashed=squashed))
        yield from warnings.rejected_work(list(self._rejected_within(view, brain, own, tips)))
        yield from warnings.of_target(tips, merge)
        if merge.tree and not merge.reverted and own.base and tips.newest:
            clones = clones_of(self.app, brain, own)
            yield from warnings.brought_back(
                self.app.previews.brought_back(root, clones, tips.newest, own.commit, own.base)
            )
        for earlier in candidates_of(view, mission.mission_id):
            if earlier.commit == own.base and (then := self.merge(brain, earlier)) and then.reverted:
                yield warnings.built_on_reverted(earlier)
                break
        if not brain.settings.squash and self._wants_signatures(root):
            clones = clones_of(self.app, brain, own)
            yield from warnings.unsigned(self.app.previews.commits(root, clones, own.commit, *tips.known))

    def _rejected_within(self, view: View, brain: Brain, own: Candidate, tips: TargetTips) -> Iterator[str]:
        """Name the rejected missions of which a candidate would land a commit, a copy of one, or most of the lines."""
        root, previews, paths = self.target(brain).root, self.app.previews, set(own.paths)
        clones = clones_of(self.app, brain, own)
        for rejected in view.of(Board).rejected_in(brain.brain_id, MAX_REJECTED_SOUGHT):
            if (other := rejected.candidate) is None:
                continue
            if any(each.commit == other.commit for each in previews.commits(root, clones, own.commit, *tips.known)):
                yield rejected.mission_id
            elif other.base and paths.intersection(other.paths):
                with suppress(Refusal):  # Its commits may have been pruned since.
                    theirs = previews.patch_ids(root, clones_of(self.app, brain, other), other.commit, other.base)
                    is_copied = theirs & previews.patch_ids(root, clones, own.commit, *tips.known)
                    if is_copied or repeats(self.files(brain, other), self.files(brain, own)):
                        yield rejected.mission_id
