"""How the target stands to its upstream, as last fetched. Remit never fetches."""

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
