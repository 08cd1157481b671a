"""What merging a candidate would come to."""

from remit.domain.values import Value


class Merge(Value, frozen=True):
    tree: str | None
    """None if there are conflicts, or nothing to merge."""
    conflicts: tuple[str, ...] = ()
    arrived: bool = False
    """The target already holds the work, merged or squashed."""
