"""How much input Remit takes, and how it counts tokens."""

from collections.abc import Iterable

import msgspec

from remit.domain.refusals import Code, Refusal

MAX_TEXT_BYTES = 256 * 1024
MAX_DIFF_BYTES = 64 * 1024 * 1024
ENDLESS_LINE_BYTES = 64 * 1024 * 1024
"""Past this, a line of a spool or of MCP is taken to have no end."""
MAX_EXPORTED_BYTES = 4 * ENDLESS_LINE_BYTES
"""The same for an export, in which one event can list every file of the largest repository."""
MAX_SKIPPED_LINES = 20_000
"""Past this many in a row, lines that hold nothing to read are taken to have no end."""
MAX_FILES = 200_000
MAX_NAMED_PATHS = 20
"""How many paths a warning, a refusal or a message lists."""
BYTES_PER_TOKEN = 4


def within(what: str, size: int, limit: int, unit: str = "bytes") -> None:
    if size > limit:
        raise Refusal(
            Code.TOO_LARGE,
            f"The {what} is over the limit of {limit:,} {unit}.",
            f"Give a smaller {what}.",
            what=what,
            limit=limit,
            unit=unit,
        )


def tokens(text: str) -> int:
    """Count tokens of four bytes of UTF-8, so that every budget means the same for every model."""
    return -(-len(text.encode()) // BYTES_PER_TOKEN)


def json_tokens(view: object) -> int:
    """Count a view's tokens as JSON with spaces and ASCII escapes, so a budget holds however a host writes it out."""
    import json  # An edit hook never gets here.

    return tokens(json.dumps(msgspec.to_builtins(view)))


def first_within(texts: Iterable[str], max_bytes: int) -> tuple[str, ...]:
    """The first of the texts that fit in `max_bytes` as a list in JSON."""
    fitting = []
    for text in texts:
        if (max_bytes := max_bytes - len(msgspec.json.encode(text)) - 1) < 0:
            break
        fitting.append(text)
    return tuple(fitting)


def clip(text: str, max_bytes: int) -> str:
    """Make one line of at most `max_bytes`, cut between characters and marked where it was cut."""
    line = " ".join(text.split())
    data = line.encode()
    if len(data) <= max_bytes:
        return line
    return data[: max_bytes - len("…".encode())].decode(errors="ignore") + "…"
