"""Which brains a caller may learn anything about."""

from remit.domain.values import Value

CAUSE_WITHHELD = "The cause is withheld, since a brain is isolated."


class Sight(Value, frozen=True):
    """The brains that one caller may see. Every view that can reach beyond one brain asks this, and nothing else."""

    own: str | None
    """The brain that the caller stands in."""
    isolated: frozenset[str]
    """As of today, even in a view of the past."""
    confined: bool = False
    """Over MCP, a caller sees the work of its own brain alone."""
    owner: bool = False
    """The owner's own views see everything."""
    withheld: frozenset[str] = frozenset()
    """What isolation keeps from the caller in a brain that it sees: all made from a report, or left by a split."""

    def open_to(self, brain_id: str) -> bool:
        """Whether anything at all may pass from `brain_id` to the caller."""
        return self.owner or brain_id == self.own or not (brain_id in self.isolated or self.own in self.isolated)

    def sees(self, brain_id: str) -> bool:
        """Whether the caller may see that brain's work: its missions, delegations, presences and reports."""
        return self.open_to(brain_id) and (brain_id == self.own or not self.confined)

    def shows(self, *ids: str | None) -> bool:
        """Whether none of these records is withheld. One that is, is as unknown as one of a brain out of sight."""
        return self.withheld.isdisjoint(ids)


OWNERS_SIGHT = Sight(own=None, isolated=frozenset(), owner=True)
