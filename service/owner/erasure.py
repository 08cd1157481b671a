"""Erasing a secret that masking missed."""

from collections.abc import Callable, Iterable, Iterator

import msgspec

from remit.domain.chain import ERASED, Blanked, Entry, Head, checked, digest_of
from remit.domain.log.erasure import texts, without
from remit.domain.log.events import subject_of
from remit.domain.log.export import understood
from remit.domain.log.secret import Secret
from remit.domain.refusals import Code, Refusal
from remit.domain.stamps import Stamp
from remit.domain.values import Value
from remit.service.app import App
from remit.service.queries.log import head

MAX_PLACES_NAMED = 50
OUT_OF_REACH = (
    "Worktrees, branches and commit messages: Remit changes nothing in a repository.",
    "Exports and backups of the log, and the homes of other hosts.",
    "Spools of reports, even the one in the home. Delete the lines that hold it, and change none.",
    "What agents were told, and their own transcripts. Revoke the secret as well.",
)


class Occurrence(Value, frozen=True):
    position: int
    topic: str
    field: str


class Preview(Value, frozen=True):
    seen: Head
    subject: str
    """The digest of what would change, for the owner to stamp."""
    events: int
    places: list[Occurrence]
    kept: list[Occurrence]
    """Where the text stands in a field that is not free text."""


class Erasure(Value, frozen=True):
    position: int | None
    """None if no event held the text."""
    events: int
    files: list[str]
    kept: list[Occurrence]
    unreached: list[str]


class _Search:
    """The new payload of each event that holds the secret."""

    def __init__(self, secret: Secret) -> None:
        self.secret = secret
        self.payloads: dict[int, bytes] = {}
        self.places: list[Occurrence] = []
        self.kept: list[Occurrence] = []

    def through(self, entries: Iterable[Entry]) -> "_Search":
        for entry in entries:
            if self.secret.may_be_in(entry.payload):
                self._visit(entry)
        return self

    def subject(self, seen: int) -> str:
        return subject_of((Blanked(position, digest_of(new)) for position, new in self.payloads.items()), seen)

    def _visit(self, entry: Entry) -> None:
        event = understood(entry)
        blanked = without(self.secret, event)
        if blanked != event:
            self.payloads[entry.position] = msgspec.json.encode(blanked)
        pairs = list(zip(texts(event), texts(blanked), strict=True))
        changed = [field for (field, old), (_, new) in pairs if old != new]
        left = [field for (field, old), (_, new) in pairs if old == new and self.secret.stands_in(old)]
        for places, fields in ((self.places, changed), (self.kept, left)):
            places += [Occurrence(entry.position, entry.topic, field) for field in dict.fromkeys(fields)]
            del places[MAX_PLACES_NAMED:]


def preview(app: App, text: str) -> Preview:
    seen, found = _search(app, Secret(text))
    return Preview(seen, found.subject(seen.position), len(found.payloads), found.places, found.kept)


def erase(app: App, text: str, subject: str, stamp: Stamp) -> Erasure:
    """Erasing a text that no event holds still clears the files, so it finishes an erasure that a crash cut off."""
    searched, found = _search(app, Secret(text))
    with app.log.transaction() as log:
        found.through(_unerased(app.log.entries(after=searched.position)))
        if found.subject(stamp.seen.position) != subject:
            raise _stale()
        if found.payloads:
            log.erase(found.payloads, stamp)
        position = log.head.position if found.payloads else None
    files, unreached = _clear(app, found.secret)
    return Erasure(position, len(found.payloads), files, found.kept, [*unreached, *OUT_OF_REACH])


def _search(app: App, secret: Secret) -> tuple[Head, _Search]:
    """The chain is checked on the way, or an erasure would stamp a forged payload as the owner's."""
    last, found = head(app), _Search(secret)
    return last, found.through(entry for entry in checked(app.log.entries()) if entry.position <= last.position)


def _unerased(entries: Iterable[Entry]) -> Iterator[Entry]:
    """The payloads found so far would bring back what another erasure has removed since."""
    for entry in entries:
        if entry.topic == ERASED:
            raise _stale()
        yield entry


def _clear(app: App, secret: Secret) -> tuple[list[str], list[str]]:
    """The log is erased by now, so a step that fails is reported, and stops no other."""
    files: list[str] = []
    unreached: list[str] = []
    steps: dict[str, Callable[[], object]] = {
        "Run logs": lambda: files.extend(app.traces.blank(secret)),
        "Projections": app.log.catch_up,
        "Free pages and the WAL": lambda: unreached.extend(app.log.scrub()),
    }
    for place, step in steps.items():
        try:
            step()
        except (Refusal, OSError) as error:
            unreached.append(f"{place}: {str(error).rstrip('.')}. Mend that, and erase the text again.")
    return files, unreached


def _stale() -> Refusal:
    message = "The events that hold this text are not those that the page showed."
    return Refusal(Code.STALE_HEAD, message, "Look for the text again.")
