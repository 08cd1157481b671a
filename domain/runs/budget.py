"""A run's money. What an agent or a peer is given counts as spent until it reports, so none is spent twice."""

from math import floor

from msgspec.structs import replace

from remit.domain.values import Value

_PARTS = 1_000_000


def rounded_down(amount: float) -> float:
    """Round down to a millionth of a dollar, so that shares never add up to more than there was."""
    return max(0, floor(round(amount * _PARTS, 3))) / _PARTS


class RunBudget(Value, frozen=True):
    limit: float
    spent: float = 0.0
    with_children: float = 0.0
    """The caps of the children that are at work."""
    with_agent: float = 0.0
    """The budget of the call that is under way. An agent reports its spend only when it exits."""
    overrun: bool = False
    """Someone spent more than they were given, so a budget is no bound here, and nothing more is handed out."""

    @property
    def left(self) -> float:
        return 0.0 if self.overrun else rounded_down(self.limit - self.spent - self.with_children - self.with_agent)

    def charged(self, cost: float, given: float) -> "RunBudget":
        return replace(self, spent=self.spent + cost, overrun=self.overrun or rounded_down(cost - given) > 0)

    def agent_budget(self, set_aside: float) -> float:
        return rounded_down(self.left * (1 - set_aside))

    def child_cap(self, share: float, own_limit: float) -> float:
        return min(rounded_down(share * (self.limit - self.spent - self.with_children)), self.left, own_limit)
