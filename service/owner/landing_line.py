"""Lining a batch up: merging its candidates one after another onto the target, on no branch."""

from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from msgspec.structs import replace

from remit.domain.brains.state import Brain
from remit.domain.landing import batches, decide, stacks
from remit.domain.landing.batches import Batch, Member, SetAside
from remit.domain.landing.review import Merge
from remit.domain.landing.upstream import TargetTips
from remit.domain.missions.state import Mission
from remit.domain.refusals import Code, Refusal
from remit.domain.splits import require_one_repository
from remit.domain.stamps import Verb
from remit.projections.blocks import Blocks
from remit.projections.board import Board
from remit.projections.brains import Brains
from remit.service.app import App
from remit.service.brains.binding import follow_brain
from remit.service.brains.proof import clones_of, gate_of
from remit.service.ports.log import View
from remit.service.queries.candidate_standing import Standings


class LineUp(NamedTuple):
    """A batch as the log and the repository stand now."""

    root: str
    tips: TargetTips | None
    line: list[Member]
    """Those that would move the target, in order."""
    staying: list[Member]
    """Those that only get a receipt."""
    set_aside: dict[str, SetAside]


class BatchMerger:
    """Lines one batch up, as often as something changes. A merge that it has made once is not made again."""

    def __init__(self, app: App, batch: Batch) -> None:
        self.app, self.batch = app, batch
        self._copy_commit, self._merge = cache(app.stacker.copy_commit), cache(app.landings.trial_merge)
        self._require_content = cache(app.landings.require_content)

    def line_up(self, mission_ids: Iterable[str], findings: Sequence[Mapping[str, SetAside]]) -> LineUp:
        """Line up these missions, but for those that the gate's `findings` still speak against."""
        follow_brain(self.app, self.batch.brain_id)
        standings, members, set_aside = Standings(self.app), {}, {}
        with self.app.log.read() as view:
            brain = view.of(Brains)[self.batch.brain_id]
            root, tips = standings.target(brain)
            for name in mission_ids:
                try:
                    members[name] = self._member(view, standings, brain, stampable(view, self.batch, name))
                except Refusal as refusal:
                    set_aside[name] = SetAside(refusal)
        moving = [member.mission for member in members.values() if member.way.moves_target]
        ordered = stacks.in_landing_order(moving, {name: member.carried for name, member in members.items()})
        line: list[Member] = []
        if tips and ordered:
            line, aside = self._settle(brain, root, tips, [members[each.mission_id] for each in ordered], findings)
            set_aside |= aside
        return LineUp(root, tips, line, [each for each in members.values() if not each.way.moves_target], set_aside)

    def _member(self, view: View, standings: Standings, brain: Brain, mission: Mission) -> Member:
        (root, tips), own = standings.target(brain), mission.candidate
        assert own is not None
        if not self._copy_commit(root, clones_of(self.app, brain, own)[-1], own.commit, tips.local if tips else None):
            raise decide.commit_gone(own, self.app.host)
        carried = standings.carried(view, mission)
        preview = standings.merge(brain, own, squashed=stacks.commits_in(mission, carried))
        merge, squash = self.batch.verb is not Verb.STAMP, brain.settings.squash
        way = decide.way_of(preview, tips.branch if tips else None, merge=merge, squash=squash)
        gate = gate_of(self.app, brain, view.of(Blocks).get(mission.block_id), root)
        return Member(
            mission, own, gate, way, preview, carried, own.commit, self.app.repositories.tree(root, own.commit)
        )

    def _settle(
        self,
        brain: Brain,
        root: str,
        tips: TargetTips,
        members: list[Member],
        findings: Sequence[Mapping[str, SetAside]],
    ) -> tuple[list[Member], dict[str, SetAside]]:
        """Merge the members, and start again without one for as long as the line as a whole could not land."""
        barred: dict[str, SetAside] = {}
        while True:
            line, aside = list[Member](), dict(barred)
            for member in (each for each in members if each.mission_id not in barred):
                found = (each[member.mission_id] for each in findings if member.mission_id in each)
                placed = next((each for each in found if each.holds_with(batches.names(line))), None)
                if refusal := stacks.hindrance(member.carried, set(batches.names(members)) - aside.keys()):
                    placed = SetAside(refusal)
                if isinstance(merged := placed or self._merged(brain, root, tips, line, member), Member):
                    line.append(merged)
                else:
                    aside[member.mission_id] = merged
            if not (stopped := _unsupported(line) or self._in_the_way(root, tips, line)):
                return line, aside
            barred |= stopped

    def _merged(
        self, brain: Brain, root: str, tips: TargetTips, ahead: list[Member], member: Member
    ) -> Member | SetAside:
        own, held = member.candidate, stacks.commits_in(member.mission, member.carried, batches.names(ahead))
        old, onto = (ahead[-1].commit, ahead[-1].commit) if ahead else (tips.local, tips.newest)
        if isinstance(merged := self._merge(root, onto, own.commit, own.base, held), Merge):
            return batches.conflict(member, ahead, merged.conflicts, tips.branch)
        commit, tree = merged
        try:
            self._require_content(root, clones_of(self.app, brain, own)[-1], tips.branch, old, onto, commit)
        except Refusal as refusal:
            return SetAside(refusal)
        return replace(member, commit=commit, tree=tree)

    def _in_the_way(self, root: str, tips: TargetTips, line: list[Member]) -> dict[str, SetAside]:
        """Find the first candidate for which the checkout cannot be updated, as when it touches uncommitted work."""

        @cache
        def refusal_at(index: int) -> Refusal | None:
            assert tips.local is not None
            try:
                self.app.landings.rehearse(root, tips.branch, tips.local, line[index].commit)
            except Refusal as refusal:
                return refusal
            return None

        if not line or not (refusal := refusal_at(last := len(line) - 1)):
            return {}
        if refusal.code is Code.TARGET_BUSY:
            return dict.fromkeys(batches.names(line), SetAside(refusal))
        first = bisect_left(range(last), True, key=lambda index: refusal_at(index) is not None)
        return {line[first].mission_id: SetAside(refusal_at(first) or refusal)}


def stampable(view: View, batch: Batch, mission_id: str) -> Mission:
    """Give a mission of a batch, or refuse if the candidate that its page showed cannot be stamped now."""
    mission = view.of(Board)[mission_id]
    made = mission.candidate
    require_one_repository(
        batch.brain_id, mission, view.of(Brains).holding(made.host, made.common_dir) if made else None
    )
    blocks = view.of(Blocks).of_brain(mission.brain_id)
    decide.stampable(mission, batch.subjects[mission_id], blocks, view.now, batch.stamp)
    return mission


def _unsupported(line: list[Member]) -> dict[str, SetAside]:
    """Of two candidates that carry each other one must go first, and the other may since have been set aside."""
    found = ((member.mission_id, stacks.hindrance(member.carried, batches.names(line))) for member in line)
    return {name: SetAside(refusal) for name, refusal in found if refusal}
