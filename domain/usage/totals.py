"""Making what a transcript's lines showed add up to the program's own total.

The lines leave out some output and some calls, such as compaction. The total has those, but knows only models: no
agents and no times. So each model's total is shared among the spends that the lines showed of it.
"""

from collections.abc import Sequence
from itertools import accumulate, pairwise

from msgspec.structs import replace

from remit.domain.usage.events import ProgramTotal, Spend
from remit.domain.usage.tokens import ListPrice, ModelUsage, Tokens

_BILLIONTHS = 10**9


def is_news(total: ProgramTotal, last: ProgramTotal | None) -> bool:
    """Whether a total says more than the last. A transcript that is read again shows its old ones again."""
    return last is None or (total != last and (total.meter_id != last.meter_id or total.usd >= last.usd))


def original_of(total: ProgramTotal, spends: Sequence[Spend], others: Sequence[ProgramTotal]) -> ProgramTotal | None:
    """Find the total that a fork's first goes on from: the highest on its meter that leaves room for its own lines."""
    room = _input_of(total.models) - _tokens_of(spends).input
    fitting = (each for each in others if each.usd <= total.usd and _input_of(each.models) <= room)
    return max(fitting, key=lambda each: each.usd, default=None)


def restate(
    spends: Sequence[Spend],
    total: ProgramTotal,
    last: ProgramTotal | None,
    blank: Spend,
    price: ListPrice,
    *,
    was_killed: bool = False,
) -> tuple[Spend, ...]:
    """Restate the `spends` since the `last` total. What no line showed goes to `blank`, the session's own agent.

    A process that was killed wrote no total, so the next one lacks what it spent. The lines then stand as they are.
    """
    seen = _tokens_of(spends)
    added = _since(total, last)
    if last and total.meter_id != last.meter_id and (total.usd < last.usd or _input_of(added) < seen.input):
        added = _since(total, None)
    is_short = was_killed and _input_of(added) < seen.input
    restated = list(spends) if is_short else _shared(spends, added, blank, price)
    return tuple(replace(each, number=number) for number, each in enumerate(restated, blank.number))


def _since(total: ProgramTotal, last: ProgramTotal | None) -> list[ModelUsage]:
    """What a running total has added, by model."""
    before = {each.model: each for each in last.models} if last else {}
    usd, added = total.usd - (last.usd if last else 0), []
    for each in total.models:
        was = before.get(each.model) or ModelUsage(each.model, Tokens())
        added.append(ModelUsage(each.model, each.tokens.beyond(was.tokens), max(0, (each.usd or 0) - (was.usd or 0))))
    added = [each for each in added if each.tokens or each.usd] or [ModelUsage(None, Tokens())]
    shares = _dollar_shares(max(0, usd), [each.usd or 0 for each in added])
    return [replace(each, usd=share) for each, share in zip(added, shares, strict=True) if each.tokens or share]


def _shared(spends: Sequence[Spend], added: Sequence[ModelUsage], blank: Spend, price: ListPrice) -> list[Spend]:
    """Share each model's total. A gateway's lines and its total can name a model differently, so the rest is pooled."""
    in_lines, in_total = {each.model for each in spends}, {each.model for each in added}
    groups = [([spend for spend in spends if spend.model == each.model], each) for each in added]
    if strays := [each for each in spends if each.model not in in_total]:
        rest = [each for each in added if each.model not in in_lines]
        tokens, usd = sum((each.tokens for each in rest), Tokens()), sum(each.usd or 0 for each in rest)
        groups = [*(group for group in groups if group[0]), (strays, ModelUsage(strays[-1].model, tokens, usd))]
    return [spend for own, whole in groups for spend in _made_up_to(whole, own, blank, price)]


def _made_up_to(whole: ModelUsage, spends: list[Spend], blank: Spend, price: ListPrice) -> list[Spend]:
    """Give missing input to the session's own agent, and missing output to the responses that were unfinished."""
    seen = _tokens_of(spends)
    missing = whole.tokens.beyond(seen)
    if missing.input or not spends:
        unseen = replace(missing, output=0)
        usd = price(whole.model, unseen, blank.at, None)
        spends = [*spends, replace(blank, model=whole.model, tokens=unseen, usd=usd, unfinished=1)]
    further = [Tokens(output=share) for share in _shares(missing.output, [each.unfinished for each in spends])]
    tokens = [(each.tokens or Tokens()) + more for each, more in zip(spends, further, strict=True)]
    if all(each.usd is not None for each in spends):
        prices = (
            price(each.model, more, each.at, 1) if more else 0 for each, more in zip(spends, further, strict=True)
        )
        weights = [(each.usd or 0) + (more or 0) for each, more in zip(spends, prices, strict=True)]
    else:
        weights = [each.input + each.output for each in tokens]
    return [
        replace(each, tokens=own, usd=usd, at_list_prices=False, lower_bound=False, unfinished=0)
        for each, own, usd in zip(spends, tokens, _dollar_shares(whole.usd or 0, weights), strict=True)
    ]


def _shares(amount: int, weights: Sequence[float]) -> list[int]:
    """Split a whole number in proportion, with nothing lost to rounding. With no weight at all the shares are equal."""
    running = list(accumulate(weights if any(weights) else [1] * len(weights)))
    bounds = [0, *(round(amount * (each / running[-1])) for each in running)]
    return [upper - lower for lower, upper in pairwise(bounds)]


def _dollar_shares(usd: float, weights: Sequence[float]) -> list[float]:
    return [share / _BILLIONTHS for share in _shares(round(usd * _BILLIONTHS), weights)]


def _tokens_of(spends: Sequence[Spend]) -> Tokens:
    return sum((each.tokens or Tokens() for each in spends), Tokens())


def _input_of(models: Sequence[ModelUsage]) -> int:
    return sum(each.tokens.input for each in models)
