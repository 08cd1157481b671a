"""How the target stands to its upstream, as last fetched."""

from collections.abc import Callable

from msgspec.structs import replace

from remit.domain.landing.review import Merge
from remit.domain.values import Value


class TargetTips(Value, frozen=True):
    """The target branch and its upstream, in one clone."""

    branch: str
    local: str | None
    """None in a clone that has no such branch."""
    upstream: str | None = None
    """Its name, such as `origin/main`. None if it has none, or none was fetched."""
    fetched: str | None = None
    ahead: int = 0
    """How many commits only the local branch has."""
    behind: int = 0
    """How many commits only the upstream has."""

    @property
    def diverged(self) -> bool:
        return self.ahead > 0 and self.behind > 0

    @property
    def newest(self) -> str | None:
        """The commit that work starts from and lands on. Where neither holds the other, it is the owner's own."""
        return self.fetched if self.local is None or (self.behind and not self.ahead) else self.local

    @property
    def known(self) -> tuple[str, ...]:
        """The tips whose commits are no candidate's own."""
        return tuple(dict.fromkeys(filter(None, (self.local, self.fetched))))


def merge_with(tips: TargetTips, onto: Callable[[str], Merge], carries_upstream: Callable[[], bool]) -> Merge | None:
    """Work out a candidate's merge, from its merge `onto` either tip. None where there is no target to move.

    A candidate that carries commits which only a diverged upstream has would land a colleague's work as its own.
    """
    if tips.local is None:
        return None
    if not tips.behind or tips.fetched is None:
        return onto(tips.local)
    theirs = onto(tips.fetched)
    if not tips.diverged:
        return theirs if theirs.arrived and onto(tips.local).arrived else replace(theirs, upstream=tips.upstream)
    ours = onto(tips.local)
    if ours.arrived:
        return Merge(None, reverted=True, needs_pull=True) if theirs.reverted else ours
    if theirs.arrived and not ours.reverted:
        return replace(theirs, upstream=tips.upstream)
    return replace(ours, needs_pull=carries_upstream(), resembled=ours.resembled or theirs.resembled)
