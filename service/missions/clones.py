"""A brain's clones on this host, and whether the target holds a piece of work."""

from functools import cache, cached_property

from remit.domain.brains.events import Clone
from remit.domain.brains.state import Brain
from remit.domain.landing.upstream import TargetTips
from remit.domain.missions.state import Mission
from remit.service.app import App
from remit.service.brains.proof import target_of
from remit.service.ports.branches import CloneReader

Place = tuple[str, Clone]
"""A clone, after its id."""


class Refs:
    """One reading of clones' branches and targets, which the parts of a view share, so that each is asked for once."""

    def __init__(self, app: App) -> None:
        self._app = app
        self._readers: dict[str, CloneReader] = {}
        self.target_tips = cache(lambda root, branch: app.repositories.target_tips(root, branch))
        self.branches = cache(self._read_branches)

    def reader(self, clone: Clone) -> CloneReader:
        if clone.common_dir not in self._readers:
            self._readers[clone.common_dir] = self._app.branches.reader(clone.root, clone.common_dir)
        return self._readers[clone.common_dir]

    def remember(self) -> None:
        for reader in self._readers.values():
            reader.remember()

    def _read_branches(self, common_dir: str) -> dict[str, str]:
        """The commit of each branch. A clone that was deleted has none."""
        if reader := self._readers.get(common_dir):
            return {name: head.commit for name, head in reader.heads.items()}
        return self._app.repositories.branches(common_dir)


class BrainClones:
    """One look at a brain's clones on this host. The first is the primary, whose target counts."""

    def __init__(self, app: App, brain: Brain, refs: Refs | None = None) -> None:
        self._app, self.brain, self._refs = app, brain, refs or Refs(app)
        self.here = {each.clone_id: each for each in app.places.clones_here(brain.clones)}
        self._places: dict[tuple[object, ...], tuple[list[Place], Place | None]] = {}

    def reader(self, clone: Clone) -> CloneReader:
        return self._refs.reader(clone)

    def tips(self, clone: Clone) -> TargetTips | None:
        return self._refs.target_tips(clone.root, self.target) if self.target else None

    def merged_into(self, commit: str, base: str | None, source: Clone | None = None) -> str | None:
        """Name the target, or else its upstream, if it holds the work from `base` to `commit`, however it got there.

        The work's own clone, its `source`, may have fetched the upstream more lately than the primary has.
        """
        primary, source = self.primary, source or self.primary
        if (tips := self.tips(primary)) is None:
            return None
        holder = self.reader(primary).merged_into(tips, commit, base, source.common_dir)
        if holder or source == primary or (own := self.tips(source)) is None or own.fetched in (None, tips.fetched):
            return holder
        upstream = TargetTips(own.branch, None, own.upstream, own.fetched)
        return self.reader(source).merged_into(upstream, commit, base, source.common_dir)

    def is_resembled(self, commit: str, base: str | None, source: Clone) -> bool:
        tips = self.tips(self.primary)
        return tips is not None and self.reader(self.primary).is_resembled(tips, commit, base, source.common_dir)

    def clone_of(self, mission: Mission) -> Place | None:
        """Find the clone that has a mission's branch or had it last, with its id.

        None if that is on another host, or was deleted once the work was merged: what was seen there stands.
        """
        made, work = mission.candidate, mission.work
        gated_at = (made.host, made.common_dir) if made else None
        signs = (gated_at, work.clone_id if work else None, mission.clone_id, mission.is_merged)
        if signs not in self._places:
            self._places[signs] = self._places_for(*signs)
        searched, otherwise = self._places[signs]
        for place in searched:
            if mission.branch in self.reader(place[1]).heads:
                return place
        return otherwise

    def _places_for(
        self, gated_at: tuple[str, str] | None, seen_in: str | None, opened_in: str | None, is_merged: bool
    ) -> tuple[list[Place], Place | None]:
        """Give the clones in which to look for a branch, and the one that counts if none has it. Most share both."""
        gated_in = gated_at and Clone(*gated_at, "", "").clone_id
        named = [each for each in (gated_in, seen_in, opened_in) if each]
        if named and (named[0] in self._elsewhere or (named[0] not in self.here and is_merged)):
            return [], None
        likely = [(name, self.here[name]) for name in dict.fromkeys((*named, *self.here)) if name in self.here]
        own = likely[: len(set(named) & self.here.keys())] or likely  # Another clone's branch only shares its name.
        return own, likely[0] if likely and (named or not self._elsewhere) else None

    @cached_property
    def primary(self) -> Clone:
        return next(iter(self.here.values()))

    @cached_property
    def target(self) -> str | None:
        return target_of(self._app, self.brain, self.primary.root)

    @cached_property
    def _elsewhere(self) -> set[str]:
        return {each.clone_id for each in self.brain.clones if each.host != self._app.host}
