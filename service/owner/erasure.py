"""Erasing a secret that masking missed."""

from collections.abc import Callable

from remit.domain.chain import Head, checked
from remit.domain.log.erasure import Occurrence, SecretSearch
from remit.domain.log.secret import Secret
from remit.domain.refusals import Refusal
from remit.domain.stamps import Stamp
from remit.domain.values import Value
from remit.service.app import App
from remit.service.queries.log import head

OUT_OF_REACH = (
    "Worktrees, branches and commit messages: Remit changes nothing in a repository.",
    "Exports and backups of the log, and the homes of other hosts.",
    "Spools of reports, even the one in the home. Delete the lines that hold it, and change none.",
    "What agents were told, and their own transcripts. Revoke the secret as well.",
)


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


def preview(app: App, text: str) -> Preview:
    seen, found = _search(app, Secret(text))
    return Preview(seen, found.subject(seen.position), len(found.payloads), found.places, found.kept)


def erase(app: App, text: str, subject: str, stamp: Stamp) -> Erasure:
    """Erase a text from the log, then from the files. Those are cleared in any case, to finish after a crash."""
    searched, found = _search(app, Secret(text))
    with app.log.transaction() as log:
        if erased := found.erase(app.log.entries(after=searched.position), subject, stamp, log.now):
            log.overwrite(found.payloads, erased)
        position = log.head.position if erased else None
    files, unreached = _clear(app, found.secret)
    return Erasure(position, len(found.payloads), files, found.kept, [*unreached, *OUT_OF_REACH])


def _search(app: App, secret: Secret) -> tuple[Head, SecretSearch]:
    """Search the whole log, checking its chain, or an erasure would stamp a forged payload as the owner's."""
    last, found = head(app), SecretSearch(secret)
    return last, found.through(entry for entry in checked(app.log.entries()) if entry.position <= last.position)


def _clear(app: App, secret: Secret) -> tuple[list[str], list[str]]:
    """Clear the copies beside the log. It is erased by now, so a step that fails is reported, and stops no other."""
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
