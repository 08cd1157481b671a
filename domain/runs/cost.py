"""What runs have cost. One part that is unknown hides none of the rest."""

from msgspec.structs import astuple

from remit.domain.values import Value
from remit.domain.wording import counted, dollars


class Cost(Value, frozen=True):
    """What was reported, what was not, and what may yet be spent. Costs add up: `sum(costs, Cost())`."""

    known_usd: float = 0.0
    unknown_usd: float = 0.0
    """What the calls that reported nothing are charged: the rest of their runs' caps."""
    reserved_usd: float = 0.0
    """What the runs at work may still spend."""
    known_calls: int = 0
    unknown_calls: int = 0
    listed_calls: int = 0
    """Those of the known calls that reported only tokens, and count at list prices."""

    @classmethod
    def of_call(cls, usd: float | None, *, at_list_prices: bool = False) -> "Cost":
        return cls(unknown_calls=1) if usd is None else cls(usd, known_calls=1, listed_calls=int(at_list_prices))

    def __add__(self, other: "Cost") -> "Cost":
        return Cost(*(round(mine + theirs, 9) for mine, theirs in zip(astuple(self), astuple(other), strict=True)))

    @property
    def usd(self) -> float | None:
        """The known sum. None if there is something to measure, and none of it was measured."""
        return None if not self.known_calls and (self.unknown_calls or self.reserved_usd) else self.known_usd

    def __bool__(self) -> bool:
        """Whether any call was made, or is about to be."""
        return self != Cost()

    @property
    def committed_usd(self) -> float:
        """What counts against a budget."""
        return round(self.known_usd + self.unknown_usd + self.reserved_usd, 9)

    def fits(self, more_usd: float, budget_usd: float) -> bool:
        return round(self.committed_usd + more_usd, 6) <= budget_usd

    def __str__(self) -> str:
        """As in "$3.45, 1 call of unknown cost, $2.00 reserved". What is nil is left out."""
        parts = (
            (self.usd is not None, dollars(self.known_usd) + " at list prices" * bool(self.listed_calls)),
            (self.unknown_calls, f"{counted(self.unknown_calls, 'call')} of unknown cost"),
            (self.reserved_usd, f"{dollars(self.reserved_usd)} reserved"),
        )
        return "unknown" if self.usd is None and not self.reserved_usd else ", ".join(text for on, text in parts if on)

    def itemised(self) -> str:
        """Give the three figures that make up what counts against a budget."""
        return (
            f"{dollars(self.known_usd)} is spent, {dollars(self.unknown_usd)} is charged for unknown costs, "
            f"and {dollars(self.reserved_usd)} is reserved"
        )
