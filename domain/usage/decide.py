"""Which events follow from a read of a transcript, and for how long a session's transcripts are looked at."""

from collections.abc import Callable, Mapping, Sequence

from msgspec.structs import replace

from remit.domain.instants import DAY, Instant, elapsed
from remit.domain.usage import totals
from remit.domain.usage.counting import count
from remit.domain.usage.events import (
    Counted,
    Cursor,
    ProgramTotal,
    Spend,
    TranscriptsClosed,
    UsageRead,
    UsageTotalled,
)
from remit.domain.usage.lines import ModelResponse
from remit.domain.usage.state import FollowedSession, Transcript
from remit.domain.usage.tokens import ListPrice
from remit.domain.values import Value

FOLLOWED_S = DAY
"""After its last sign of life. A program may write its total after its last hook, or be killed and run none."""
MAX_BYTES_READ_AGAIN = 256 * 1024
"""A read that found nothing is recorded only if it passed this much."""


class UsagePassage(Value, frozen=True):
    """What one read of a transcript found. It holds no response that came after its total."""

    cursor: Cursor
    responses: Sequence[ModelResponse] = ()
    total: ProgramTotal | None = None
    next_at: Instant | None = None
    """The time of the first response after it."""
    has_more: bool = False


def blank_spend(
    session: FollowedSession, transcript: Transcript, mission_id: str | None, has_changed_files: bool, at: Instant
) -> Spend:
    """What all new spends of a transcript share. Claude Code's lines are a lower bound until its total comes."""
    named = transcript.named or session.named
    who = (named.brain_id, mission_id, transcript.agent, named.program)
    blank = Spend(session.session_id, session.spends, *who, model=None, at=at, read_at=at, tokens=None, usd=None)
    blank = replace(blank, at_list_prices=True, lower_bound=named.program == "claude")
    is_provisional = not has_changed_files
    return replace(blank, is_provisional=is_provisional, reads_only=is_provisional and transcript.is_a_subagents)


def read(
    session: FollowedSession,
    transcript: Transcript,
    passage: UsagePassage,
    blank: Spend,
    known: Callable[[str], Mapping[str, Counted]],
    total_of: Callable[[str], ProgramTotal | None],
    price: ListPrice,
    reassigned: tuple[Spend, ...] = (),
) -> list[UsageRead]:
    """Record what is new in a passage. A fork's total will go on from its original's, which `total_of` gives."""
    new = count(_not_totalled(session, transcript, passage.responses), known, blank, price)
    has_total = passage.total is not None and totals.is_news(passage.total, session.total)
    if not (new.counted or has_total or is_far(transcript.cursor, passage.cursor)):
        return []
    begins_a_fork = not session.totalled and not transcript.is_a_subagents
    inherited = total_of(new.copied_from) if new.copied_from and begins_a_fork else None
    where = (session.session_id, (transcript.named or session.named).brain_id, transcript.agent, transcript.file)
    return [UsageRead(*where, passage.cursor, new.counted, new.spent, inherited, reassigned, at=blank.read_at)]


def _not_totalled(
    session: FollowedSession, transcript: Transcript, responses: Sequence[ModelResponse]
) -> Sequence[ModelResponse]:
    """Leave out what a total has paid for already, in a sub-agent's transcript that was found only after it."""
    if not (transcript.is_a_subagents and (through := session.totalled_through)):
        return responses
    return [each for each in responses if each.at is None or each.at > through]


def is_far(start: Cursor, end: Cursor) -> bool:
    return abs(end.offset - start.offset) > MAX_BYTES_READ_AGAIN


def settle(
    session: FollowedSession,
    total: ProgramTotal,
    open_spends: Sequence[Spend],
    on_its_meter: Sequence[ProgramTotal],
    blank: Spend,
    price: ListPrice,
) -> list[UsageTotalled]:
    """Take a program's own total, if it is new. What only it shows is dated with the last response.

    A fork of a compacted session copies no usage, so only the totals `on_its_meter` show what it began with.
    """
    if not totals.is_news(total, last := session.total):
        return []
    if last is None and session.named.continues:
        last = totals.original_of(total, open_spends, on_its_meter)
    blank = replace(blank, number=session.totalled, at=max((each.at for each in open_spends), default=blank.at))
    spent = totals.restate(open_spends, total, last, blank, price, was_killed=session.was_killed)
    return [UsageTotalled(session.session_id, session.named.brain_id, total, spent, at=blank.read_at)]


def reassign(session_id: str, brain_id: str, own: Transcript, moved: tuple[Spend, ...], at: Instant) -> UsageRead:
    """Move spends to a mission, as a read of the session's own transcript that finds nothing new."""
    return UsageRead(session_id, brain_id, own.agent, own.file, own.cursor, reassigned=moved, at=at)


def close(session: FollowedSession, is_alive: bool, at: Instant) -> list[TranscriptsClosed]:
    """Stop looking at a session that has been quiet for a day, unless it is still open in a living process."""
    is_over = (session.named.ended or not is_alive) and elapsed(session.active_at, at) > FOLLOWED_S
    is_due = is_over and not session.is_closed
    return [TranscriptsClosed(session.session_id, session.named.brain_id, at=at)] if is_due else []


def spawn_of(started_at: Instant | None, unclaimed: Mapping[str, Instant]) -> str | None:
    """Name the sub-agent behind a transcript that has no id of Remit's, if only one spawn can have made it."""
    earlier = [name for name, spawned_at in unclaimed.items() if started_at and spawned_at <= started_at]
    fitting = earlier or list(unclaimed)
    return fitting[0] if len(fitting) == 1 else None
