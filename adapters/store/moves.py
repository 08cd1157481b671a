"""Filling a database from an export, which moves a home's log there, and finding a log that was left behind."""

from collections.abc import Iterable
from contextlib import closing
from itertools import islice
from pathlib import Path

from remit.adapters.store.database import LOG_FILE, Database, Identity, Outage, PasswordNeeded
from remit.adapters.store.folds import Fold, forget_projections
from remit.adapters.store.location import FILE, Location
from remit.adapters.store.recorder import ChainRecorder, head_of
from remit.domain.chain import EMPTY, Entry, Head
from remit.domain.refusals import Code, Refusal
from remit.domain.values import Value
from remit.projections.registry import every_projection

_BATCH = 500


class StrayLog(Value, frozen=True):
    """A SQLite log in a home that uses PostgreSQL."""

    file: Path
    events: int
    copied: bool
    """Whether the server has all of its events."""


def restore(location: Location, entries: Iterable[Entry]) -> None:
    """Fill an empty log. One that moves back also replaces its own beginning, which the move away left there."""
    with location.importing() as (target, leaving):
        with target.writing() as session:
            recorder = ChainRecorder(session)
            if (old := head_of(recorder.last())).position:
                if not leaving:
                    raise _not_empty(old)
                session.execute("DELETE FROM remit_events")
            remaining = iter(entries)
            while batch := list(islice(remaining, _BATCH)):
                recorder.insert_entries(batch)
            if not recorder.has(old):
                raise _not_empty(old, None if location.named_url else Path(location.home, LOG_FILE))
            if leaving and not location.named_url:
                _require_all_of(leaving, recorder, location)
            if declared := recorder.last_declaration():
                target.mark_format(session, declared.format)
            forget_projections(session)
            for kind in every_projection():
                fold = Fold(kind)
                fold.advance(recorder.notification_log(), recorder.head.position)
                fold.save(session)
        if old.position:  # The old rows may hold a text that has been erased since.
            target.scrub()


def stray_log(location: Location) -> StrayLog | None:
    if not (location.url and (file := Path(location.home, LOG_FILE)).exists()):
        return None
    if not (head := _head_of(location.open(""))).position:
        return None
    with location.database().reading() as session:
        return StrayLog(file, head.position, ChainRecorder(session).has(head))


def _require_all_of(leaving: Identity, imported: ChainRecorder, location: Location) -> None:
    """Refuse to leave a server for an export of another log, or for an old one. An old one will do if it is gone."""
    try:
        end = _head_of(location.open(leaving.url))
    except PasswordNeeded:  # The password was in the variable, which a move back unsets.
        end = location.last_write()
    except Outage:
        end = EMPTY
    if leaving.first_hash and not (imported.has(Head(1, leaving.first_hash)) and imported.has(end)):
        message = f"This home's log is in {leaving.name}, and the export does not hold all of it."
        next_move = f"Export it anew. To leave that log behind, delete {location.home}/{FILE}."
        raise Refusal(Code.LOG_NOT_EMPTY, message, next_move, store=leaving.name)


def _head_of(database: Database) -> Head:
    with closing(database), database.reading() as session:
        return head_of(ChainRecorder(session).last())


def _not_empty(old: Head, stray: Path | None = None) -> Refusal:
    if stray:
        message = f"{stray} holds events that the export lacks."
        return Refusal(Code.LOG_NOT_EMPTY, message, "Move it out of the home, and import again.", events=old.position)
    next_move = "Set REMIT_HOME to a new folder, or REMIT_DATABASE_URL to a new database, and import there."
    return Refusal(Code.LOG_NOT_EMPTY, "This home already has a log.", next_move, events=old.position)
