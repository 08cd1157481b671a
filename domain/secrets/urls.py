"""Secrets inside addresses: passwords, and the paths of webhooks."""

import re
from collections.abc import Iterator

from remit.domain.secrets.looks import is_drawn, is_random, is_reference, is_stand_in
from remit.domain.secrets.spans import Span

_USER = r"""://([^\s:/"'\[\]?#,]{0,200}+):(?=(\S{1,300}+))"""
_PORT = r"""\d{1,5}+(?![\w@!$%^*+=~-])(?:[/"'`,;)\]>\\]|[?#][\w/-]{0,40}+[=/])|port\b|\$\{?\w{1,40}+\}?/|[/*]\W"""
# What follows an address in JSON, a list or Markdown, and the start of its query.
_BEYOND = r"""["'`][,:;)}\]]{1,3}+(?:\\?["'{\[]|$)|://|[?&][a-z_]{2,40}+=|\]\("""
_LOCAL_HOST = r"(?:localhost|127\.0\.0\.1|\[::1\]|0\.0\.0\.0|host\.docker\.internal)(?![\w.-])"
_NOBODY = ("user", "username", "login", "foo")
_TOKEN_AS_USER = r"://([\w-]{20,200}+)(?::(?:x-oauth-basic)?)?@"
_GO_ADDRESS = r"(?<![\w.-])[\w.-]{1,64}+:(\S{1,100}?)@(?:tcp|unix)\("
_PGPASS_LINE = r"(?<![^\s\"'])[\w.*-]{1,200}+:(?:5432|\*):[\w*-]{1,64}+:[\w.@*-]{1,64}+:([^\s\"']{6,200}+)"
_WEBHOOK = (
    r"(?:(?<![\w.-])hooks?\.[\w.-]{1,60}+/(?:[a-z]{1,12}+/){0,2}|/(?i:(?:incoming-?|web)?hooks?(?:b2)?)/)"
    r"((?:[\w@%-]{1,120}+/?|(?!)){1,8}+)(?!\.\w)"
)


def passwords(text: str) -> Iterator[Span]:
    if "://" in text:
        for match in re.finditer(_USER, text):
            if length := _password_length(*match.groups()):
                yield match.end(), match.end() + length
        yield from (match.span(1) for match in re.finditer(_TOKEN_AS_USER, text) if is_drawn(match[1]))
    if "@tcp(" in text or "@unix(" in text:
        yield from (match.span(1) for match in re.finditer(_GO_ADDRESS, text) if _is_real(match[1]))


def _password_length(user: str, rest: str) -> int:
    """Measure the password that `rest` begins with. It can hold any character, `@` and `/` among them."""
    if "@" not in rest or re.match(_PORT, rest):
        return 0
    address = re.split(_BEYOND, rest, maxsplit=1)[0]
    ends = [at.start() for at in re.finditer(r"@(?=[\w\[${<%/]|$)", address)]
    # A later `@` that starts a part of the path, or names a version, is not the one before the host.
    ends[1:] = [end for end in ends[1:] if not re.search(r"@[\w.-]++(?::\d++)?/(?:[a-z\d._/-]*+)$", address[:end])]
    password = address[: ends[-1]] if ends else ""
    host = rest[len(password) + 1 :]
    if re.match(_LOCAL_HOST, host) and password.isalpha() and not is_random(password):
        return 0
    # On a real server even `secret` is a real password.
    is_remote = re.match(r"[\w-]++\.\w", host) and not re.match(_LOCAL_HOST, host) and user not in _NOBODY
    is_weak = is_remote and password.isalnum() and len(set(password)) > 2
    return len(password) if is_weak or (_is_real(password) and password != user) else 0


def _is_real(password: str) -> bool:
    return not (is_reference(password) or is_stand_in(password))


def pgpass_lines(text: str) -> Iterator[Span]:
    """Find the password in PostgreSQL's `host:port:database:user:password`."""
    lines = re.finditer(_PGPASS_LINE, text)
    return (match.span(1) for match in lines if _is_real(match[1]))


def webhooks(text: str) -> Iterator[Span]:
    """Find the path of a webhook, which is all that it takes to post to it."""
    for match in re.finditer(_WEBHOOK, text) if "://" in text else ():
        parts = match[1].split("/")
        is_address = re.search(r"://\S*$", text[max(match.start() - 200, 0) : match.start()])
        is_secret = any(len(part) >= 16 and is_drawn(part) for part in parts) or re.search(r"zapier.*\d", match[0])
        if is_address and is_secret and not {"commit", "blob", "tree", "compare"}.intersection(parts):
            yield match.span(1)
