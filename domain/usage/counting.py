"""Counting each response once, however often a transcript repeats it, is read, or is copied."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from hashlib import sha256

from msgspec.structs import replace

from remit.domain.instants import Instant
from remit.domain.usage.events import Counted, Spend
from remit.domain.usage.lines import ModelResponse, once_each
from remit.domain.usage.tokens import ListPrice, Tokens, total_usd
from remit.domain.values import Value

GROUPED_MINUTES = 15
"""Every time zone's midnight falls on a quarter of an hour, so no spend lies on two days."""
_DIGEST_DIGITS = 16
_MAX_TIME_CHARACTERS = 40


class NewUsage(Value, frozen=True):
    counted: tuple[Counted, ...]
    spent: tuple[Spend, ...]
    copied_from: str | None
    """The session in which the last of the copied responses was made."""


def count(
    responses: Sequence[ModelResponse], known: Callable[[str], Mapping[str, Counted]], blank: Spend, price: ListPrice
) -> NewUsage:
    """Find what is new in some lines. `known` gives, by session, what was counted under a digest.

    `blank` has all that the new spends share, and the first free number. A response is priced alone, since some prices
    rise with the size of a request. A forked session begins with copies, which keep their ids and their times.
    """
    counted, parts, copied_from = [], [], None
    for response in once_each(responses):
        digest = sha256(response.response_id.encode()).hexdigest()[:_DIGEST_DIGITS]
        seen = Counted(digest, response.written_at[:_MAX_TIME_CHARACTERS], response.tokens.output)
        sessions = known(digest)
        if own := sessions.get(blank.source):
            if seen.output > own.output and not own.is_copy:
                counted.append(replace(own, output=seen.output))
                parts.append(_further_output(response, own.output, blank, price))
        elif origin := next(_makers(sessions, seen), None):
            counted.append(replace(seen, is_copy=True))
            copied_from = origin
        else:
            counted.append(seen)
            parts.append(_spend(response, blank, price))
    return NewUsage(tuple(counted), _grouped(parts, blank.number), copied_from)


def _makers(sessions: Mapping[str, Counted], seen: Counted) -> Iterator[str]:
    for session_id, theirs in sessions.items():
        if seen.written_at and theirs.written_at == seen.written_at and not theirs.is_copy:
            yield session_id


def _spend(response: ModelResponse, blank: Spend, price: ListPrice) -> Spend:
    at = min(response.at or blank.read_at, blank.read_at)
    usd, unfinished = price(response.model, response.tokens, at, 1), int(not response.is_finished)
    return replace(blank, model=response.model, at=at, tokens=response.tokens, usd=usd, unfinished=unfinished)


def _further_output(response: ModelResponse, counted: int, blank: Spend, price: ListPrice) -> Spend:
    """The rest of a response, part of whose output an earlier read has counted."""
    whole = _spend(response, blank, price)
    paid = price(response.model, replace(response.tokens, output=counted), whole.at, 1)
    usd = None if whole.usd is None or paid is None else whole.usd - paid
    return replace(whole, tokens=Tokens(output=response.tokens.output - counted), usd=usd, unfinished=0)


def _grouped(parts: Sequence[Spend], first_number: int) -> tuple[Spend, ...]:
    groups: dict[tuple[str | None, str], list[Spend]] = {}
    for part in parts:
        groups.setdefault((part.model, _quarter_of(part.at)), []).append(part)
    return tuple(
        replace(
            group[0],
            number=number,
            at=max(each.at for each in group),
            tokens=sum((each.tokens or Tokens() for each in group), Tokens()),
            usd=total_usd(each.usd for each in group),
            unfinished=sum(each.unfinished for each in group),
        )
        for number, group in enumerate(groups.values(), first_number)
    )


def _quarter_of(moment: Instant) -> str:
    hour, minute, _ = moment.split(":")
    return f"{hour}:{int(minute) // GROUPED_MINUTES}"
