"""One request for a page: its moment, its brain, and the addresses that keep both."""

from collections.abc import Mapping
from urllib.parse import quote, urlencode

from starlette.requests import Request

from remit.adapters.hall.state import Hall
from remit.adapters.moments import EXAMPLES, parse_moment
from remit.domain.brains.sight import OWNERS_SIGHT, Sight
from remit.domain.brains.state import Brain
from remit.domain.limits import clip
from remit.domain.refusals import Code, Refusal
from remit.service.ports.log import At
from remit.service.queries import home_status
from remit.service.queries.mission_states import MissionStates
from remit.service.queries.sections import Sections

MAX_SHOWN = 1_000
_MORE_FACTOR = 4


class Visit:
    """One request for a page: the view of the log that it reads, and the brains that the owner chose."""

    def __init__(self, hall: Hall, request: Request, states: MissionStates, at: At) -> None:
        view = states.view
        if isinstance(at, str) and at > view.present.now:
            raise Refusal(Code.INVALID_INPUT, "That time has not come yet.", "Give an earlier time, or a position.")
        self.hall, self.app, self.request, self.view, self.states = hall, hall.app, request, view, states
        self.path = request.scope["path"].removeprefix(hall.auth.root)
        self.at, self.past = at, at is not None
        self.sections = Sections()
        self.every_brain = home_status.brains(view)
        self.choices = [each for each in self.every_brain if not each.rejoined]
        self.chosen = self._brain_named(request.query_params.get("brain", "").strip())
        self.brains = [each for each in self.every_brain if self.chosen in (None, each)]
        self.several = len(self.choices) > 1 and not self.chosen
        """Whether the page covers several brains, so that each row names its own."""
        self.brain_ids = [brain.brain_id for brain in self.brains]
        self.sight = Sight(self.chosen.brain_id, frozenset(), confined=True) if self.chosen else OWNERS_SIGHT
        self.names = {brain.brain_id: brain.name for brain in self.every_brain}
        kept = {"brain": self.chosen and self.chosen.name, "at": at}
        self.kept = {name: value for name, value in kept.items() if value is not None}
        """What every link and form passes on. A time such as `2h` is passed on as the instant that it meant."""

    def limit(self, usual: int) -> int:
        """Give a list's length, which "Show more" raises. Lists are cut so that a long log costs a page nothing."""
        return min(usual * _MORE_FACTOR ** min(self.number("more"), 5), MAX_SHOWN)

    def number(self, name: str) -> int:
        given = self.request.query_params.get(name, "")
        return int(given) if given.isdecimal() and len(given) < 19 else 0

    def address(self, path: str) -> str:
        """Give the address of one of the Hall's paths. Every link, form and script of a page goes through here."""
        return self.hall.auth.root + path

    def link(self, path: str, **query: object) -> str:
        """Give the address of another page, with the choice of brain and the moment kept."""
        return self.address(self.target(path, **query))

    def target(self, path: str, **query: object) -> str:
        """Give another page's path and query, as a form names the page to go on to."""
        return _url(path, self.kept | query)

    def here(self, **changes: object) -> str:
        """Give the address of this page, with some of its query changed."""
        return self.address(self.page(**changes))

    def page(self, **changes: object) -> str:
        """Give this page's path and query, as a form names the page to return to."""
        return _url(quote(self.path), {**self.request.query_params, **self.kept, **changes})

    def _brain_named(self, name: str) -> Brain | None:
        """A brain that was registered only later is still chosen, so that the slider can pass its beginning."""
        brain = home_status.brain_named(self.view, name) or home_status.brain_named(self.view.present, name)
        if brain or not name:
            return brain
        shown, known = repr(clip(name, 80)), sorted(each.name for each in self.choices)
        message = f"No brain is named {shown}."
        raise Refusal(Code.UNKNOWN_BRAIN, message, "Go back to see every brain.", known_brains=known)


def moment_asked(request: Request) -> At:
    if not (text := request.query_params.get("at", "").strip()):
        return None
    try:
        return parse_moment(text)
    except (ValueError, OverflowError):
        next_move = f"Give a position, or a time such as {EXAMPLES}."
        raise Refusal(Code.INVALID_INPUT, "That is no moment of the log.", next_move) from None


def _url(path: str, query: Mapping[str, object]) -> str:
    given = {name: value for name, value in query.items() if value is not None}
    return f"{path}?{urlencode(given)}" if given else path
