"""The templates, and the filters with which they word values. Whatever users wrote stays text."""

import re
import shlex
from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

import msgspec
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from remit.adapters import phrases
from remit.domain import wording
from remit.domain.instants import elapsed
from remit.domain.limits import clip
from remit.domain.passkeys.keyring import MAX_TITLE_CHARACTERS
from remit.domain.presences.collisions import describe
from remit.domain.text import escaped, uncoloured

_HUNK = re.compile(r"@@ -(\d+)(?:,\d+)? \+(\d+)")


class Line(NamedTuple):
    kind: str
    old: int | str
    new: int | str
    text: str


def lines_of(patch: str) -> Iterator[Line]:
    """Split a file's hunks into lines, numbered on both sides."""
    old = new = 0
    for line in patch.removesuffix("\n").split("\n") if patch else ():
        text = line.removesuffix("\r")
        if hunk := _HUNK.match(line):
            old, new = int(hunk[1]), int(hunk[2])
        if hunk or line.startswith("\\"):
            yield Line("hunk", "", "", text)
            continue
        kind = {"+": "add", "-": "del"}.get(line[:1], "same")
        yield Line(kind, "" if kind == "add" else old, "" if kind == "del" else new, text)
        old, new = old + (kind != "add"), new + (kind != "del")


def _shown(value: object) -> object:
    """Make any value safe to read: control characters are escaped, and an unmeasured figure is unknown."""
    if value is None:
        return "unknown"
    if isinstance(value, str) and not isinstance(value, Markup):
        return escaped(value)
    return value


def _coded(text: str) -> Markup:
    """Set in code type what one of Remit's own messages has in backticks."""
    pieces = enumerate(str(_shown(text)).split("`"))
    return Markup().join(Markup("<code>{}</code>").format(piece) if index % 2 else piece for index, piece in pieces)


def _local(moment: str) -> str:
    return datetime.fromisoformat(moment).astimezone().strftime("%Y-%m-%d %H:%M:%S")


def _json(value: object) -> str:
    return msgspec.json.format(msgspec.json.encode(value), indent=2).decode()


TEMPLATES = Environment(
    loader=PackageLoader("remit.adapters.hall"),
    autoescape=True,
    undefined=StrictUndefined,
    finalize=_shown,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
TEMPLATES.globals["phrases"] = phrases
TEMPLATES.globals["most_title_characters"] = MAX_TITLE_CHARACTERS
TEMPLATES.filters |= {
    "ago": wording.ago,
    "clip": clip,
    "coded": _coded,
    "counted": wording.counted,
    "described": describe,
    "dollars": wording.dollars,
    "duration": wording.duration,
    "elapsed": elapsed,
    "json": _json,
    "lines": lines_of,
    "local": _local,
    "percent": wording.percent,
    "shell": shlex.join,
    "uncoloured": uncoloured,
}
