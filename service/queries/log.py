"""Showing and exporting events."""

from collections.abc import Iterator

from remit.domain.activity.event_search import is_about, words_of
from remit.domain.activity.filters import NO_FILTERS, Filters, Paths
from remit.domain.callers import Caller
from remit.domain.chain import Head
from remit.domain.events import Event
from remit.domain.instants import Instant, plus
from remit.domain.log.events import STREAM, require_no_later_erasure
from remit.domain.log.export import to_line, understood
from remit.domain.refusals import Code, Refusal
from remit.domain.values import Value
from remit.service.activity.paths import paths_meant
from remit.service.app import App
from remit.service.brains.binding import sight
from remit.service.ports.log import At, View

_LEAST_READ = 20
"""Events asked for at once, however few are still wanted, since some of those given may not match."""


class ShownEvent(Value, frozen=True):
    position: int
    stream: str
    version: int
    topic: str
    payload: Event
    hash: str


class LogPage(Value, frozen=True):
    events: list[ShownEvent]
    more: bool
    """Whether earlier events match too."""


def head(app: App, at: At = None) -> Head:
    with app.log.read(at) as view:
        return view.head


def show(
    app: App,
    caller: Caller,
    limit: int,
    topic: str | None = None,
    stream: str | None = None,
    at: At = None,
    filters: Filters = NO_FILTERS,
) -> LogPage:
    with app.log.read(at) as view:
        _require_whole_sight(app, view, caller)
        paths = None if filters.path is None else paths_meant(app, view, caller, filters.path)
    return page(app, view.head.position, limit, topic, stream, filters, paths)


def page(
    app: App,
    through: int,
    limit: int,
    topic: str | None = None,
    stream: str | None = None,
    filters: Filters = NO_FILTERS,
    paths: Paths | None = None,
) -> LogPage:
    """The last events up to a position that match, oldest first, for a caller who may see every brain.

    Times become positions, and the database passes over what lacks the name or the path, so little is decoded.
    """
    after, words = _last_before(app, filters.since) if filters.since else 0, words_of(filters.by, paths)
    through = min(through, _last_before(app, filters.until)) if filters.until else through
    shown: list[ShownEvent] = []
    while len(shown) <= limit and through > after:
        size = max(limit + 1 - len(shown), _LEAST_READ if filters.by or paths else 1)
        entries = app.log.latest(size, through, topic, stream, after=after, holding=words)
        read = (ShownEvent(e.position, e.stream, e.version, e.topic, understood(e), e.hash) for e in entries)
        shown[:0] = (each for each in read if is_about(each.payload, filters.by, paths))
        through = entries[0].position - 1 if len(entries) == size else after
    return LogPage(shown[-limit:], more=len(shown) > limit)


def _last_before(app: App, moment: Instant) -> int:
    with app.log.read(plus(moment, -0.001)) as view:
        return view.head.position


def export(app: App, caller: Caller, at: At = None) -> Iterator[bytes]:
    """The log as JSON Lines. For a person nothing is decoded, so that even a damaged log can be taken out."""
    through = None
    if caller.marker or at is not None:
        with app.log.read(at) as view:
            _require_whole_sight(app, view, caller)
            through = view.head.position
            require_no_later_erasure(view.present.events(STREAM)[len(view.events(STREAM)) :], through)
    return map(to_line, app.log.entries(through))


def _require_whole_sight(app: App, view: View, caller: Caller) -> None:
    """Refuse an agent while any brain is isolated, since the log interleaves them all."""
    if caller.marker and (isolated := sight(app, view, caller).isolated):
        raise Refusal(
            Code.OWNER_ONLY,
            "The log holds an isolated brain, and this is an agent's environment.",
            "Use `remit board` and `remit delegations`, or ask the owner.",
            excluded_count=len(isolated),
        )
