"""Erasing a secret that masking missed."""

from collections.abc import Callable
from functools import partial

from remit.domain.chain import Head, checked
from remit.domain.log.blanking import COMMANDS
from remit.domain.log.erasure import SecretSearch
from remit.domain.log.occurrences import Occurrence
from remit.domain.log.secret import Secret
from remit.domain.refusals import Refusal
from remit.domain.stamp_audit import StampAudit
from remit.domain.stamps import Stamp
from remit.domain.values import Value
from remit.projections.reports import Reports
from remit.service.app import App
from remit.service.queries.log import head

OUT_OF_REACH = (
    "Worktrees, kept files, branches and commit messages: Remit changes nobody's work.",
    "Exports and backups of the log, and the homes of other hosts.",
    "Runners' files and spools outside the home. In a spool, delete the lines that hold it, and change none.",
    "What agents were told, and their own transcripts. Revoke the secret as well.",
)


class Preview(Value, frozen=True):
    seen: Head
    subject: str
    """The digest of what would change, for the owner to stamp."""
    events: int
    files: int
    count: int
    """All places, in events and in files."""
    places: list[Occurrence]
    unlisted: int
    kept: list[Occurrence]
    """Where the text stands in an id, a name or a path, which cannot be changed."""
    stops_a_command: bool


class Erasure(Value, frozen=True):
    position: int | None
    """None if no event held the text."""
    events: int
    files: list[str]
    kept: list[Occurrence]
    unreached: list[str]


def preview(app: App, text: str) -> Preview:
    seen, found = _search(app, Secret(text))
    places, files = found.places, 0
    for file, held, spans in app.traces.find(found.secret):
        places.add(file, None, held, spans)
        files += 1
    counts, listed = (len(found.payloads), files, places.count), (places.listed, places.unlisted, found.kept.listed)
    in_a_command = any(place.field in COMMANDS for place in places.listed)
    return Preview(seen, found.subject(seen.position), *counts, *listed, in_a_command)


def erase(app: App, text: str, subject: str, stamp: Stamp) -> Erasure:
    """Erase a text from the log, then from the files. Those are cleared in any case, to finish after a crash."""
    searched, found = _search(app, Secret(text))
    with app.log.transaction() as log:
        if erased := found.erase(app.log.entries(after=searched.position), subject, stamp, log.now):
            log.overwrite(found.payloads, erased)
        position = log.head.position if erased else None
    files, unreached = _clear(app, found.secret)
    return Erasure(position, len(found.payloads), files, found.kept.listed, [*unreached, *OUT_OF_REACH])


def _search(app: App, secret: Secret) -> tuple[Head, SecretSearch]:
    """Search the whole log, checking its chain and stamps, or an erasure would vouch for a forged payload."""
    last, found = head(app), SecretSearch(secret)
    entries = StampAudit().watch(checked(app.log.entries()))
    return last, found.through(entry for entry in entries if entry.position <= last.position)


def _clear(app: App, secret: Secret) -> tuple[list[str], list[str]]:
    """Clear the copies beside the log. It is erased by now, so a step that fails is reported, and stops no other."""
    files: list[str] = []
    unreached: list[str] = []
    steps: dict[str, Callable[[], object]] = {
        "Files of the home": lambda: files.extend(app.traces.blank(secret, partial(_is_filed, app))),
        "Projections": app.log.catch_up,
        "Free pages and the WAL": lambda: unreached.extend(app.log.scrub()),
    }
    for place, step in steps.items():
        try:
            step()
        except (Refusal, OSError) as error:
            unreached.append(f"{place}: {str(error).rstrip('.')}. Mend that, and erase the text again.")
    return files, unreached


def _is_filed(app: App, report_id: str) -> bool:
    with app.log.read() as view:
        return view.of(Reports).rows.get(report_id) is not None
