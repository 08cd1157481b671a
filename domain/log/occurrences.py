"""The places where a text stands, as the owner is shown them before an erasure."""

from collections.abc import Iterable

from msgspec.structs import replace

from remit.domain.log.secret import CUT
from remit.domain.secrets.spans import Span
from remit.domain.text import uncoloured
from remit.domain.values import Value

MAX_LISTED = 500
CONTEXT_CHARACTERS = 48


class Occurrence(Value, frozen=True):
    source: str
    """An event's topic, or the path of a file in the home."""
    field: str | None
    before: str
    found: str
    after: str
    position: int | None = None
    times: int = 1
    """How often it stands just so, as a theme does in every beat. `position` is that of the first."""


class Occurrences:
    """A list of places whose `count` is always what it lists plus what it says that it leaves out."""

    def __init__(self) -> None:
        self._listed: dict[Occurrence, Occurrence] = {}
        self.count = 0

    def add(
        self, source: str, field: str | None, text: str, spans: Iterable[Span], position: int | None = None
    ) -> None:
        for span in spans:
            self.count += 1
            place = Occurrence(source, field, *_in_context(text, *span))
            if known := self._listed.get(place):
                self._listed[place] = replace(known, times=known.times + 1)
            elif len(self._listed) < MAX_LISTED:
                self._listed[place] = replace(place, position=position)

    @property
    def listed(self) -> list[Occurrence]:
        return list(self._listed.values())

    @property
    def unlisted(self) -> int:
        return self.count - sum(place.times for place in self._listed.values())


def _in_context(text: str, start: int, stop: int) -> tuple[str, str, str]:
    """Give what stands before, in and after a stretch, as far as its line goes."""
    reach = CONTEXT_CHARACTERS
    before = text[max(start - reach - 1, 0) : start].rpartition("\n")[2]
    after, found = text[stop : stop + reach + 1].partition("\n")[0], uncoloured(text[start:stop])
    return (
        uncoloured(CUT + before[-reach:] if len(before) > reach else before),
        found[:reach] + CUT if len(found) > reach else found,
        uncoloured(after[:reach] + CUT if len(after) > reach else after),
    )
