"""Which database holds the log."""

from pathlib import Path

from remit.adapters.store.log import StoredLog
from remit.adapters.store.recorder import ChainRecorder
from remit.domain.refusals import Code, Refusal


def open_log(home: Path, database_url: str | None, wait_s: float, max_tail: int | None = None) -> StoredLog:
    """Once a server is named, nothing falls back to SQLite: two logs would each hold half of the truth."""
    if database_url:
        return StoredLog(_on_server(database_url, wait_s), max_tail)
    from remit.adapters.store.sqlite import SQLiteChain

    return StoredLog(SQLiteChain(home, wait_s), max_tail)


def _on_server(url: str, wait_s: float) -> ChainRecorder:
    try:
        from remit.adapters.store.postgres import PostgresChain
    except ImportError as error:
        raise Refusal(
            Code.STORE_UNAVAILABLE,
            "REMIT_DATABASE_URL is set, but Remit was installed without its `postgres` extra.",
            "In Remit's clone run `pipx install --force '.[postgres]'`, or unset REMIT_DATABASE_URL.",
            missing=error.name,
        ) from None
    return PostgresChain(url, wait_s)
