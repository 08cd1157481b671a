"""The templates, and the filters with which they word values. Whatever users wrote stays text."""

import shlex
from datetime import datetime

import msgspec
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from remit.adapters import phrases
from remit.adapters.hall.review_fields import field_of, file_key
from remit.domain import wording
from remit.domain.instants import elapsed
from remit.domain.limits import clip
from remit.domain.passkeys.keyring import MAX_TITLE_CHARACTERS
from remit.domain.presences.collisions import describe
from remit.domain.text import escaped, uncoloured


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


def _typed(text: str) -> Markup:
    """Put text back into a text area just as it was typed. A browser drops a line break that comes first."""
    return Markup("\n{}").format(text) if text else Markup()


def _local(moment: str) -> str:
    return datetime.fromisoformat(moment).astimezone().strftime("%Y-%m-%d %H:%M:%S")


def moment_said(now: str, position: int) -> str:
    return f"{_local(now)}, position {position}"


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
TEMPLATES.globals["file_key"] = file_key
TEMPLATES.globals["moment_said"] = moment_said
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
    "field": field_of,
    "json": _json,
    "local": _local,
    "percent": wording.percent,
    "shell": shlex.join,
    "typed": _typed,
    "uncoloured": uncoloured,
}
