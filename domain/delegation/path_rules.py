"""Other rules for some paths: as if they had been left out, in scope or fenced. They are one grading function."""

from enum import StrEnum

from msgspec.structs import replace

from remit.domain.delegation.grades import OUT_OF_SCOPE, Grade, GradedPath, PathClass, Seen, Verdict
from remit.domain.delegation.grading import classify, grade_of_paths
from remit.domain.delegation.packet import MAX_PATTERNS, Packet
from remit.domain.delegation.recorded_paths import MAX_LIST_BYTES
from remit.domain.limits import first_within, within
from remit.domain.paths import covering, require_from_root
from remit.domain.values import Checked, rechecked, require


class RuleKind(StrEnum):
    """What a pattern does to its paths. Where several name one path, the first here wins."""

    IGNORE = "ignore"
    FENCE = "fence"
    ALLOW = "allow"


class PathRules(Checked, frozen=True):
    """A grading function for `replay`: grade as if these patterns had been left out, in scope or fenced.

    An ignored path is not graded at all. A fence outranks a scope, as it does in a packet. The packet's predictions
    stay as they were given.
    """

    ignore: tuple[str, ...] = ()
    allow: tuple[str, ...] = ()
    fence: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        rechecked(self)  # `Checked` would do so only after this.
        patterns = (*self.ignore, *self.allow, *self.fence)
        within("list of patterns", len(patterns), MAX_PATTERNS, "entries")
        require_from_root(patterns)

    def __call__(self, packet: Packet, seen: Seen) -> Grade:
        require(packet, Packet)
        require(seen, Seen)
        seen = self.without_ignored(seen)
        paths = tuple(self._reclassed(classify(change, packet)) for change in seen.changes)
        return grade_of_paths(packet, seen, paths)

    @property
    def patterns(self) -> tuple[tuple[RuleKind, str], ...]:
        """Each pattern once, with its kind, the strongest kind first."""
        lists = (self.ignore, self.fence, self.allow)
        return tuple((kind, each) for kind, given in zip(RuleKind, lists, strict=True) for each in dict.fromkeys(given))

    def without_ignored(self, seen: Seen) -> Seen:
        """What would have been seen, had the ignored paths not been part of the change."""

        def kept(paths: tuple[str, ...]) -> tuple[str, ...]:
            return tuple(path for path in paths if covering(self.ignore, path) is None)

        changes = tuple(change for change in seen.changes if covering(self.ignore, change.path) is None)
        outside, longest = seen.written_outside, max((change.path for change in seen.changes), key=len, default="")
        # The log keeps only the start of this list. If it may have been cut, the caveat that rests on it stands.
        may_be_cut = len(first_within((*outside, longest), MAX_LIST_BYTES)) == len(outside)
        outside = kept(outside) or (outside if may_be_cut else ())
        return replace(seen, changes=changes, written_outside=outside, set_aside=kept(seen.set_aside))

    def settles(self, regraded: Grade, unlisted: dict[PathClass, int]) -> bool:
        """Whether a verdict by these rules holds, whichever paths the log only counted."""
        if regraded.classed(PathClass.BREACH):
            return True
        if regraded.verdict is Verdict.BREACH:
            return not self.ignore
        could_worsen = self.fence and unlisted
        rests_on_unlisted = regraded.verdict is Verdict.UNPREDICTED and not regraded.classed(PathClass.UNPREDICTED)
        return not (could_worsen or (rests_on_unlisted and (self.ignore or self.allow)))

    def _reclassed(self, graded: GradedPath) -> GradedPath:
        if graded.path_class is not PathClass.BREACH and (pattern := covering(self.fence, graded.path)):
            return replace(graded, path_class=PathClass.BREACH, rule="must_not_touch", pattern=pattern)
        if graded.path_class in OUT_OF_SCOPE and (pattern := covering(self.allow, graded.path)):
            return replace(graded, path_class=PathClass.IN_SCOPE, rule="may_touch", pattern=pattern)
        return graded
