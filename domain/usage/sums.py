"""Adding up what was spent, and saying what the sum leaves out."""

from collections.abc import Callable, Sequence
from math import fsum

from msgspec.structs import astuple

from remit.domain.usage.events import Spend
from remit.domain.usage.tokens import Tokens
from remit.domain.values import Value
from remit.domain.wording import dollars


class Sum(Value, frozen=True):
    """A figure is None if nothing measured it. Input includes the cached tokens."""

    input_tokens: int | None = 0
    output_tokens: int | None = 0
    cached_tokens: int | None = 0
    """Those read from the cache, and those written to it."""
    cache_read_tokens: int | None = 0
    cache_write_tokens: int | None = 0
    cost_usd: float | None = 0.0
    """Of all that has a price."""
    at_list_prices: bool = False
    """Some of the cost is Remit's pricing of tokens, and not the program's own figure."""
    lower_bound: bool = False
    """A session is still at work, or a program was stopped before it gave its total."""
    unpriced_tokens: int = 0
    unpriced_models: tuple[str, ...] = ()
    unknown_calls: int = 0
    """The calls of runners that reported neither tokens nor dollars."""

    @classmethod
    def of(cls, spends: Sequence[Spend], is_live: Callable[[str], bool] = lambda source: False) -> "Sum":
        if not spends:
            return cls()
        counts, prices, unpriced_models = [], [], set[str | None]()
        at_list_prices = lower_bound = False
        unpriced_tokens = unknown_calls = 0
        for each in spends:  # In one pass, since a year's report makes thousands of sums.
            lower_bound = lower_bound or each.lower_bound or is_live(each.source)
            if each.tokens is not None:
                counts.append(astuple(each.tokens))
            if each.usd is not None:
                prices.append(each.usd)
                at_list_prices |= each.at_list_prices
            elif each.tokens:
                unpriced_tokens += each.tokens.input + each.tokens.output
                unpriced_models.add(each.model)
            elif each.tokens is None:
                unknown_calls += 1
        tokens = Tokens(*map(sum, zip(*counts, strict=True)))
        return cls(
            input_tokens=tokens.input if counts else None,
            output_tokens=tokens.output if counts else None,
            cached_tokens=tokens.cache_read + tokens.cache_write if counts else None,
            cache_read_tokens=tokens.cache_read if counts else None,
            cache_write_tokens=tokens.cache_write if counts else None,
            cost_usd=round(fsum(prices), 9) if prices else None,
            at_list_prices=at_list_prices,
            lower_bound=lower_bound,
            unpriced_tokens=unpriced_tokens,
            unpriced_models=tuple(sorted(filter(None, unpriced_models))),
            unknown_calls=unknown_calls,
        )

    @property
    def is_whole(self) -> bool:
        """Whether everything in it has a price."""
        return not (self.unpriced_tokens or self.unknown_calls)

    @property
    def amount(self) -> str:
        """As in "at least $0.42"."""
        is_short = self.cost_usd is not None and (self.lower_bound or not self.is_whole)
        return f"{'at least ' * is_short}{small_dollars(self.cost_usd)}"

    def __str__(self) -> str:
        return f"{self.amount}{' at list prices' * self.at_list_prices}"


def small_dollars(amount: float | None) -> str:
    """Write dollars so that a fraction of a cent does not read as free."""
    return f"${amount:.4f}" if amount and amount < 0.005 else dollars(amount)
